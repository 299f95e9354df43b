// Asks a server that has the penguins model about one bird, and prints the label and probabilities.
#include <cmath>
#include <iostream>

#include "tabserve/client/client.h"

namespace {

using tabserve::client::Client;
using tabserve::client::Predictions;
using tabserve::client::Table;

absl::StatusOr<Predictions> Ask(const char* server) {
  const absl::StatusOr<Client> client = Client::Create({.server = server});
  if (!client.ok()) return client.status();

  Table bird;
  bird.AddTexts("island", {"Dream"})
      .AddNumbers("bill_length_mm", {50.2})
      .AddNumbers("bill_depth_mm", {18.9})
      .AddNumbers("flipper_length_mm", {NAN})
      .AddNumbers("body_mass_g", {3700})
      .AddTexts("sex", {"male"});
  return client->Predict({.model = "penguins"}, bird);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: ask_server HOST:PORT\n";
    return 2;
  }
  const absl::StatusOr<Predictions> answers = Ask(argv[1]);
  if (!answers.ok()) {
    std::cerr << answers.status() << "\n";
    return 1;
  }
  std::cout.precision(17);
  std::cout << answers->labels[0];
  for (const double probability : answers->ProbabilitiesOf(0)) std::cout << "," << probability;
  std::cout << "\n";
}
