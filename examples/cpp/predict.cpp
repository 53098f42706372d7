// Opens a model that Python or C++ saved, and predicts by id.
//
//   predict MODEL USER ITEM...
#include <fuserec/fuserec.h>

#include <cstdio>

int main(int argc, char** argv) try {
  if (argc < 4) throw std::invalid_argument("usage: predict MODEL USER ITEM...");
  const fuserec::SavedModel saved = fuserec::load(argv[1]);

  // An id that the model lacks gives -1, and so the prediction for a stranger.
  fuserec::Pairs pairs;
  for (int k = 3; k < argc; ++k) {
    pairs.user.push_back(saved.users.find(argv[2]));
    pairs.item.push_back(saved.items.find(argv[k]));
  }
  fuserec::PredictOptions options;
  options.with_std = true;
  const fuserec::Predictions predicted = saved.model.predict(pairs, options);

  for (int k = 3; k < argc; ++k) {
    std::printf("%s\t%.17g\t%.17g\n", argv[k], predicted.mean[k - 3], predicted.std[k - 3]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
