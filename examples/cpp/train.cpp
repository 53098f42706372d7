// Fits a model, recommends from it, and saves it with its ids.
//
//   train MODEL
#include <fuserec/fuserec.h>

#include <iostream>
#include <limits>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: train MODEL");
  const fuserec::Ids users({"Ada", "Ben", "Cleo", "Dev"});
  const fuserec::Ids items({"Alien", "Brazil", "Casablanca", "Dune"});

  fuserec::Data data;
  data.ratings.user = {0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
  data.ratings.item = {0, 2, 0, 1, 3, 1, 2, 3, 0, 2, 3};
  data.ratings.value = {5, 2, 4, 3, 5, 2, 5, 3, 5, 1, 4};
  data.item_features = fuserec::Matrix(4, 1);  // The year, or NaN if it is missing.
  data.item_features.values = {1979, 1985, 1942, std::numeric_limits<double>::quiet_NaN()};

  fuserec::Options options;
  options.runtime.on_progress = [](const fuserec::Progress& progress) {
    std::cerr << progress.stage << '\n';
    return true;  // False would cancel the fit.
  };
  const fuserec::Model model = fuserec::fit(data, options);

  const fuserec::Recommendations top = model.recommend({users.find("Ada")});
  for (std::size_t k = 0; k < top.item.size(); ++k) {
    std::cout << items[top.item[k]] << '\t' << top.prediction[k] << '\t' << top.std[k] << '\n';
  }
  fuserec::save(argv[1], {model, users, items});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
