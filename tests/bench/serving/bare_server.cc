// bare_server METHOD
//
// The floor under any gRPC server: it receives a request's bytes and replies with a few of its own.

#include "tests/bench/serving/yardstick.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  // Field 1 is the model's name in the responses of both protocols.
  const grpc::Slice reply("\n\4bare");
  tabserve::bench::Serve(argv[1], [&](grpc::ByteBuffer&, grpc::ByteBuffer& response) {
    response = grpc::ByteBuffer(&reply, 1);
    return grpc::Status::OK;
  });
}
