#include "tests/fuzz/fuzzer.h"

namespace tabserve::testing {

std::vector<std::string> FuzzSeeds() {
  std::vector<std::string> seeds;
  for (const char* text : {
           "a,b,c\n1,2.5,x\n-3,1e-3,\"y,\"\"z\"\"\n\"\nNA,0.1234567890123456789,DE\n",
           "\xEF\xBB\xBFsep=;\r\nTitle\r\n;n;m;;\r\n0;1.234,5 €;12%;;\r\n;;\r\n1;−3 €;0;;\r\n",
           "# note\nday\tat\n31/01/2024\t2024-01-31T10:00:00+01:00\n1/2/24\t5 Mar 2024 1:30 PM\n",
           "id|zip|城市\r1|007|宁波\r2|\"1,234\"| ? \rTotal|3|\r",
           "x,y\n1,($1.50)\n2,$2\n3,$0\n4,-$1\n5,$9\n15,\n",
       }) {
    for (const char options : {0, 5, 10, 16, 32, 64, 96})
      seeds.push_back(options + std::string(text));
  }
  return seeds;
}

}  // namespace tabserve::testing
