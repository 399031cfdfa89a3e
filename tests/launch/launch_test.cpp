#include "launch/primitives.hpp"
#include "launch/primitives_functors.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(Primitives);

constexpr size_t kLengths[] = {0, 1, 33, 70'001};

std::vector<LinearMap> maps_in(const Data& data) {
  std::vector<LinearMap> maps(data.size() / sizeof(LinearMap));
  for (size_t i = 0; i < maps.size(); ++i) maps[i] = load<LinearMap>(&data[i * sizeof(LinearMap)]);
  return maps;
}

// A prefix must do to a value what its maps do one after another.
TEST_P(Primitives, ScansKeepTheOrderOfTheirOperands) {
  for (const size_t length : kLengths) {
    Data data = random_bytes(length, length * sizeof(LinearMap));
    // Odd scales lose nothing of what came before.
    for (size_t i = 0; i < data.size(); i += sizeof(LinearMap)) data[i] |= 1;
    const Scan<LinearMap, Compose> scan(stream(), length);
    const Span inout = upload(stream(), data);
    const Span out = Span::allocate(stream(), data.size());
    scan.inclusive(out, inout);
    scan.exclusive(inout, inout, {1, 5});
    const std::vector<LinearMap> maps = maps_in(data);
    const std::vector<LinearMap> inclusive = maps_in(download(out));
    const std::vector<LinearMap> exclusive = maps_in(download(inout));
    uint32_t value = 12;
    for (size_t i = 0; i < length; ++i) {
      ASSERT_EQ(exclusive[i].scale * 7 + exclusive[i].offset, value) << i;
      value = maps[i].scale * value + maps[i].offset;
      ASSERT_EQ(inclusive[i].scale * 12 + inclusive[i].offset, value) << i;
    }
  }
}

TEST_P(Primitives, AReductionEqualsTheReferencesProduct) {
  for (const size_t length : kLengths) {
    const Data start = random_elements(kBn254, 1, 1);
    const Data elements = random_elements(kBn254, 2, length);
    Data expected = start;
    for (size_t i = 0; i < length; ++i)
      expected = reference_map(kBn254, OracleOp::OracleMul, expected, part(elements, 32 * i, 32));
    const Span out = Span::allocate(stream(), 32);
    Reduce<bn254::Fr, Product>(stream(), length).run(out, upload(stream(), elements), load<bn254::Fr>(start.data()));
    EXPECT_TRUE(same(download(out), expected));
  }
}

TEST_P(Primitives, ASortIsStable) {
  for (const size_t length : kLengths) {
    const Data data = random_bytes(length, length * sizeof(LinearMap));
    std::vector<Data> by_key(256);
    for (size_t i = 0; i < data.size(); i += sizeof(LinearMap))
      std::ranges::copy(part(data, i, sizeof(LinearMap)), std::back_inserter(by_key[data[i + 3]]));
    const Span items = upload(stream(), data);
    Sort<LinearMap, ByTopOfScale>(stream(), length).run(items);
    EXPECT_TRUE(same(download(items), joined(by_key)));
  }
  EXPECT_TRUE(fails([&] { Sort<LinearMap, ByTopOfScale>(stream(), 3).run(upload(stream(), Data(16))); },
                    Status::kLengthMismatch, {"length 2"}));
}

static_assert(!std::is_constructible_v<ReadView<int>, int*> && !std::is_constructible_v<WriteView<int>, ReadView<int>>,
              "only an Op makes views, and only `write` makes one that writes");

TEST(StrictOp, AViewOrdersItsKernelAfterOtherStreams) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 0});
  const Span source = Span::allocate(*set[0], 4);
  const Span target = Span::allocate(*set[0], 4);
  const StrictDriver& driver = strict.driver();
  fill(*set[0], source, 1);
  const size_t filled = driver.graph().size() - 1;
  Op op(*set[1], Length::kShort);
  op.run([out = op.write<uint32_t>(target), in = op.read<uint32_t>(source)](Launch) { *out = *in + 1; });
  const size_t kernel = driver.graph().size() - 1;
  fill(*set[0], source, 0);
  EXPECT_TRUE(driver.is_ordered(filled, kernel) && driver.is_ordered(kernel, driver.graph().size() - 1));
  EXPECT_TRUE(same(download(target), {2, 1, 1, 1}));
}

TEST(StrictOp, AnOperandThatIsReadAndWrittenIsOrderedAsAWrite) {
  for (const bool reads_first : {true, false}) {
    Strict strict;
    const CudaStreams set = strict.streams({0, 0});
    const Span operand = Span::allocate(*set[0], 4);
    const Span saved = Span::allocate(*set[0], 4);
    const StrictDriver& driver = strict.driver();
    fill(*set[0], operand, 1);
    copy(*set[0], saved, operand);
    const size_t earlier_read = driver.graph().size() - 1;
    Op op(*set[1], Length::kShort);
    if (reads_first) op.read(operand);
    const WriteView<uint32_t> out = op.write<uint32_t>(operand);
    if (!reads_first) op.read(operand);
    op.run([out](Launch) { *out += 1; });
    const size_t kernel = driver.graph().size() - 1;
    copy(*set[0], saved, operand);
    EXPECT_TRUE(driver.is_ordered(earlier_read, kernel) && driver.is_ordered(kernel, driver.graph().size() - 1));
    EXPECT_TRUE(same(download(saved), {2, 1, 1, 1}));
  }
}

}  // namespace
}  // namespace zks::test
