// Separators, quotes, headers and rows.
#include <filesystem>

#include "nlohmann/json.hpp"

#include "tabserve/base/sha256.h"
#include "tabserve/csv/writer.h"
#include "tests/csv/helpers.h"
#include "tests/support/paths.h"

namespace tabserve::testing {
namespace {

using ::testing::ElementsAre;
using std::string_literals::operator""s;

const std::vector<Texts> kClean = {
    {"city:category", "Zürich", "宁波"}, {"size:number", "1.5", "2"}, {"rank:number", "7", "9"}};

TEST(Shape, EachFormGivesTheCleanTable) {
  for (const char* text : {
           "city,size,rank\nZürich,1.5,7\n宁波,2,9",
           "city;size;rank\rZürich;1,5;7\r宁波;2;9\r",
           "\xEF\xBB\xBF\"city\"\t\"size\"\t\"rank\"\r\nZürich\t1.5\t7\r\n宁波\t2\t9\r\n",
           "city | size | rank\n Zürich\u00A0| \"1.5\" |7\n\u3000宁波|2|9\n",
           "sep=:\ncity:size:rank\nZürich:1.5:7\n宁波:2:9\n",
           "Cities\n\ncity,size,rank\nZürich,1.5,7\n宁波,2,9\n",
           "Cities,,\n,,\ncity,size,rank\nZürich,1.5,7\n宁波,2,9\n",
           "Cities, by size\ncity,size,rank\nZürich,1.5,7\n宁波,2,9\n",
           "Cities, by size, 2024\n\ncity,size,rank\nZürich,1.5,7\n宁波,2,9\n",
           "Made:,2024-01-01,,\n,,,\ncity,size,rank,\nZürich,1.5,7,\n宁波,2,9,\n",
           "# one, two, three\n# four\ncity,size,rank\nZürich,1.5,7\n宁波,2,9\n",
           "\n\ncity,size,rank\n\nZürich,1.5,7\n,,\n \n\"\",\"\",\"\"\n宁波,2,9\n,\n\n",
           "city,size,rank,,\nZürich,1.5,7,,\n宁波,2,9,,\n",
           "city,size,rank\nZürich,1.5,7,\n宁波,2,9,\n",
           "city,size,rank,\nZürich,1.5,7\n宁波,2,9\n",
           ",city,size,rank\n0,Zürich,1.5,7\n1,宁波,2,9\n",
           "Unnamed: 0,city,size,rank\n0,Zürich,1.5,7\n1,宁波,2,9\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(ShownTable(text), kClean);
  }
}

TEST(Shape, OtherSeparatorsInCellsAreText) {
  EXPECT_EQ(ShownTable("tags,n\na|b;c,1\nd|e;f,2\n")[0][1], "a|b;c");
  EXPECT_THAT(ShownFirstColumn("x\na\nb|c\nd\n"), ElementsAre("x:category", "a", "b|c", "d"));
  EXPECT_THAT(ShownFirstColumn("1,5;2,5\n3,5;4,5\n", {.no_header = true}),
              ElementsAre("column_1:number", "1.5", "3.5"));
}

TEST(Shape, AQuoteInsideACellIsText) {
  EXPECT_THAT(ShownFirstColumn("x,n\n5'11\",1\n\"Big\" Joe,2\n6\" nail,3\n"),
              ElementsAre("x:category", "5'11\"", "\"Big\" Joe", "6\" nail"));
}

TEST(Shape, AHeaderMayStartWithAHash) {
  EXPECT_THAT(ShownFirstColumn("#id,colour\n1,#fff\n2,#000\n"),
              ElementsAre("#id:number", "1", "2"));
  EXPECT_THAT(ShownFirstColumn("colour,n\n#fff,1\n#000,2\n"),
              ElementsAre("colour:category", "#fff", "#000"));
}

TEST(Shape, RowsKnowTheirLines) {
  const Table table = ValueOrThrow(Load("Title\r\na,b\r\n\"x\r\ny\",1\r\n\r\nz,2\r\nw,3")).table;
  EXPECT_THAT((std::vector{table.LineOf(0), table.LineOf(1), table.LineOf(2)}),
              ElementsAre(3, 6, 7));
}

TEST(Shape, EmptyLinesMayFillWholeChunks) {
  const std::string gap = Repeated("\r\n,\r\n", 200'000);
  const std::string text = "a,b\r\nx,1\r\n" + gap + "y,2\r\n" + gap + "Total,3\r\n" + gap;
  EXPECT_TRUE(FailsWith(Load(text), "line 800004", "totals"));
  const Table table = ValueOrThrow(Load(text, {.keep_last_row = false})).table;
  EXPECT_EQ(table.rows, 2);
  EXPECT_EQ(table.LineOf(1), 400'003);
}

TEST(Shape, RefusesBrokenRowsByLine) {
  const std::string start = "a,b,c\n" + Repeated("x,y,1\r\n", 60'000);
  EXPECT_TRUE(FailsWith(Load(start + "x,y\n"), "data.csv: line 60002", "too few", "'c'"));
  EXPECT_TRUE(FailsWith(Load(start + "x,y,1,2\n"), "line 60002", "too many", "--delimiter"));
  EXPECT_TRUE(FailsWith(Load(start + "x,Ash, B,\n"), "line 60002", "too many"));
  EXPECT_TRUE(FailsWith(Load(start + "x,\"y,1\nx,y,2\n"), "line 60002, column 'b'", "not closed"));
  EXPECT_TRUE(
      FailsWith(Load(start + "x,\"y,1\nx,\"y\",2\n"), "line 60002, column 'b'", "not closed"));
  EXPECT_TRUE(FailsWith(Load(start + start), "line 60002", "header is repeated"));
  EXPECT_TRUE(FailsWith(Load("a,\"b\n1,2\n"), "line 1", "not closed"));
  EXPECT_TRUE(FailsWith(Load("a,b\n1,2,3\n4,5,6\n"), "line 2", "too many"));
  EXPECT_TRUE(FailsWith(Load("a,b\n1\n"), "line 2", "too few"));
}

TEST(Shape, RefusesARepeatedName) {
  EXPECT_TRUE(FailsWith(Load("a,b, a\n1,2,3\n"), "line 1", "'a' is repeated", "columns 1 and 3"));
}

TEST(Shape, NoticesAMissingHeader) {
  for (const char* text : {"1,2.5,x\n3,4.5,y\n", "1,2\n", "2024-01-05,a\n2024-01-06,b\n",
                           "red,small,yes\nred,large,no\nblue,small,yes\n"}) {
    EXPECT_TRUE(FailsWith(Load(text), "line 1", "no header", "--no-header")) << text;
    EXPECT_THAT(ShownFirstColumn(text, {.no_header = true})[0], ::testing::StartsWith("column_1:"));
  }
  EXPECT_EQ(ShownFirstColumn("5,7\n1,2\n", {.header = true})[0], "5:number");
  EXPECT_EQ(ShownFirstColumn("0,1,2\n5,3,8\n")[0], "0:number");
  EXPECT_EQ(ShownFirstColumn("place,2019,2020,2021\nOslo,5,3,8\n")[0], "place:category");
}

TEST(Shape, NoticesTotals) {
  const std::string rows = "id,n,m\n1,10,1\n2,20,2\n3,30,1\n4,15,2\n5,25,1\n";
  for (const char* last : {"Total,100,7\n", "TOTAL:,,7\n\n", ",100,7\n"}) {
    EXPECT_TRUE(FailsWith(Load(rows + last), "line 7", "totals", "--last-row drop")) << last;
    EXPECT_EQ(ShownTable(rows + last, {.keep_last_row = false}), ShownTable(rows));
    EXPECT_EQ(ValueOrThrow(Load(rows + last, {.keep_last_row = true})).table.rows, 6);
  }
  EXPECT_OK(Load(rows + "6,100,2\n"));
  EXPECT_OK(Load("kind,n\ntotal,1\npartial,2\ntotal,5\n"));
}

TEST(Shape, NoticesTotalsBesideAveragesAndAboveAFooter) {
  const std::string rows = "shop,sales,price\n" + Repeated("a,10,2\nb,20,4\n", 6);
  EXPECT_TRUE(FailsWith(Load(rows + "All shops,180,3\n"), "line 14, column 'sales'", "drop"));
  const std::string footer = "All shops,180,36\nSource: the till,,\n";
  EXPECT_TRUE(FailsWith(Load(rows + footer), "line 14, column 'sales'", "the rows below"));
  EXPECT_OK(Load(rows + footer, {.keep_last_row = true}));
  EXPECT_OK(Load(rows + "c,181,3\n"));
}

TEST(Shape, RefusesWhatIsNotATable) {
  EXPECT_TRUE(FailsWith(Load("[\n  {\"a\": 1}\n]\n"), "JSON"));
  EXPECT_TRUE(FailsWith(Load("PK\x03\x04rest"), "spreadsheet", "Save it as CSV"));
  EXPECT_TRUE(FailsWith(Load("\x7f"
                             "ELF\0\0\1"s),
                        "binary"));
  EXPECT_TRUE(FailsWith(Load("\n \n"), "empty"));
  EXPECT_TRUE(FailsWith(Load(""), "empty"));
  EXPECT_TRUE(FailsWith(Load("a,b\n"), "no rows"));
  EXPECT_TRUE(FailsWith(csv::ReadTable(TempFolder().path(), {}), "Is a directory"));
  EXPECT_TRUE(FailsWith(Load("a\n1\n", {.delimiter = "ab"}), "--delimiter"));
  EXPECT_TRUE(FailsWith(Load("a\n1\n", {.decimal = ";"}), "--decimal"));
}

TEST(Bytes, OtherEncodingsAreNamedAndNeverGuessed) {
  const std::string latin = "x,n\nBern,1\nZ\xFCrich,2\n";
  EXPECT_TRUE(FailsWith(Load(latin), "line 3, column 'x'", "--encoding"));
  EXPECT_EQ(ShownFirstColumn(latin, {.encoding = "Latin-1"})[2], "Zürich");
  const std::string gbk = "x,n\n" + Repeated("\xC4\xFE\xB2\xA8,1\n", 40'000);
  EXPECT_THAT(ValueOrThrow(Load(gbk, {.encoding = "gbk"})).table.columns[0].dictionary,
              ElementsAre("宁波"));
  EXPECT_TRUE(FailsWith(Load(gbk + "\xC4", {.encoding = "gbk"}), "line 40002", "--encoding"));
  const std::string utf16 = "\xFF\xFEx\0\n\0\xFC\0"s;
  EXPECT_TRUE(FailsWith(Load(utf16), "--encoding"));
  EXPECT_THAT(ShownFirstColumn(utf16, {.encoding = "UTF-16"}), ElementsAre("x:category", "ü"));
  EXPECT_EQ(ShownFirstColumn(utf16, {.encoding = "utf-16-le"})[1], "ü");
  EXPECT_EQ(ShownFirstColumn("\xEF\xBB\xBFx\nü\n", {.encoding = "utf-8-sig"})[1], "ü");
  EXPECT_TRUE(FailsWith(Load(latin, {.encoding = "runes"}), "'runes' is not known"));
}

TEST(Bytes, GzipIsUnpackedAndHashedAsItIs) {
  const std::string packed = Gzipped("city,size,rank\nZürich,1.5,7\n") + Gzipped("宁波,2,9\n");
  const csv::LoadedTable loaded = ValueOrThrow(Load(packed));
  EXPECT_EQ(Shown(loaded.table), kClean);
  EXPECT_EQ(loaded.sha256, Sha256Hex(packed));
  EXPECT_TRUE(FailsWith(Load(packed.substr(0, packed.size() - 3)), "gzip data is damaged"));
}

TEST(Limits, AreNamedInTheirRefusals) {
  std::string wide;
  for (int i = 0; i <= 10'000; ++i) absl::StrAppend(&wide, "c", i, ",");
  wide += "\n" + Repeated("1,", 10'001);
  EXPECT_TRUE(FailsWith(Load(wide), "10000 columns", "--max-columns"));
  EXPECT_OK(Load(wide, {.max_columns = 10'001}));

  const std::string cell(1 << 20, 'x');
  EXPECT_OK(Load("a,b\n1," + cell + "\n2,y\n"));
  EXPECT_TRUE(FailsWith(Load("a,b\n1,x" + cell + "\n"), "line 2, column 'b'", "--max-cell-bytes"));
  EXPECT_TRUE(FailsWith(Load("a,b\n" + Repeated("1,2\n", 100'000), {.max_table_bytes = 1 << 20}),
                        "1048576", "--max-table-bytes"));
}

TEST(Summary, SaysWhatWasSettled) {
  EXPECT_THAT(ValueOrThrow(Load("Title\na;b;c\n1,5 €;31.01.2024;?\n")).dialect,
              ElementsAre("separator ';'", "table starts on line 2", "'€' dropped in 'a'",
                          "day-first dates in 'b'", "decimal comma in 'a'", "'?' read as missing"));
}

TEST(Spectrum, EachFileMatchesItsJson) {
  SKIP_WITHOUT_SHARED_DATA();
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SharedData("csv_spectrum/csvs"))) {
    const std::string name = entry.path().stem();
    auto rows = nlohmann::json::parse(Contents(SharedData("csv_spectrum/json/" + name + ".json")));
    if (name == "location_coordinates") {
      // As published, its JSON is not a list, and has another phone number.
      rows.erase("Contact Phone Number");
      rows = nlohmann::json::array({rows});
    }
    std::vector<csv::WantedColumn> wanted;
    std::vector<Texts> expected;
    for (const auto& item : rows[0].items()) {
      wanted.push_back({item.key()});
      expected.push_back({item.key() + ":text"});
      for (const auto& row : rows) expected.back().push_back(row[item.key()]);
    }
    EXPECT_EQ(ValueOrThrow(ShownBlocks(Contents(entry.path()), wanted)), expected) << name;
    ++files;
  }
  EXPECT_EQ(files, 12);
}

TEST(Writer, QuotesTextAndDisarmsFormulas) {
  csv::Writer writer;
  for (const char* text : {"plain", "a,\"b\"\n", "=1+1", " @SUM(A1)", "-1", "-x", "a;=b"})
    writer.Text(text);
  writer.Number(0.1);
  writer.Number(kMissingNumber);
  writer.EndRow();
  writer.Text("");
  writer.EndRow();
  EXPECT_EQ(writer.Take(), "plain,\"a,\"\"b\"\"\n\",'=1+1,' @SUM(A1),-1,'-x,\"a;=b\",0.1,\n\"\"\n");
  EXPECT_THAT(ShownFirstColumn("x\n1\n\"\"\n\n2\n"), ElementsAre("x:number", "1", "", "2"));
}

}  // namespace
}  // namespace tabserve::testing
