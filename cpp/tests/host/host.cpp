// Uses its own Eigen beside fuserec, and saves a fit. The file must not depend on how fuserec was built.
#include <fuserec/fuserec.h>

#include <Eigen/Core>
#include <limits>
#include <random>

int main(int, char** argv) {
  std::mt19937 random(0);
  const auto draw = [&] { return int(random() % 3) - 1; };
  const Eigen::MatrixXi users = Eigen::MatrixXi::NullaryExpr(200, 3, draw);
  const Eigen::MatrixXi items = Eigen::MatrixXi::NullaryExpr(3, 80, draw);
  const Eigen::MatrixXi taste = users * items;

  fuserec::Data data;
  data.item_features = fuserec::Matrix(80, 1, std::numeric_limits<double>::quiet_NaN());
  for (int item = 0; item < 80; ++item) {
    if (item % 7 > 0) data.item_features(item, 0) = items(0, item);
    for (int user = 0; user < 200; ++user) {
      if (draw() < 0) continue;
      data.ratings.user.push_back(user);
      data.ratings.item.push_back(item);
      data.ratings.value.push_back(taste(user, item) + draw());
    }
  }
  fuserec::save(argv[1], {fuserec::fit(data)});
}
