// bare_server METHOD [REPLY_BYTES]
//
// The floor under any gRPC server: it receives a request's bytes and replies with some of its own.

#include <string>

#include "tests/bench/serving/yardstick.h"

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) return 2;
  // Field 1 is the model's name in the responses of both protocols, and may be given again.
  std::string bytes = "\n\4bare";
  const size_t wanted = argc == 3 ? std::stoul(argv[2]) : 0;
  while (bytes.size() < wanted) bytes += "\n\4bare";
  const grpc::Slice reply(bytes);
  tabserve::bench::Serve(argv[1], [&](grpc::ByteBuffer&, grpc::ByteBuffer& response) {
    response = grpc::ByteBuffer(&reply, 1);
    return grpc::Status::OK;
  });
}
