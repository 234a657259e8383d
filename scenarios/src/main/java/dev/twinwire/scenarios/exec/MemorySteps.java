package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** The steps in which a script writes its own bytes, and looks at them. */
final class MemorySteps {
  private record Range(Block block, int offset, int length) {}

  private final Model model;
  private final Checkers checkers;

  MemorySteps(Model model, Checkers checkers) {
    this.model = model;
    this.checkers = checkers;
  }

  void fill(Step step) {
    Range range = range(step, Long.MAX_VALUE);
    Block block = range.block;
    Inapplicable.unless(
        block.loans.stream()
                .noneMatch(loan -> !loan.exposed && loan.overlaps(range.offset, range.length))
            && !checkers.oneSided.isAccessing(block),
        "a request is using that memory; await it");
    checkers.memory.checkUntouched(block);
    block.fill(range.offset, range.length, (byte) step.count(Field.ALL));
  }

  void expect(Step step) {
    byte[] sent = step.has(Field.CONTENT) ? model.request(step, Field.CONTENT).sent : null;
    Range range = range(step, sent == null ? Long.MAX_VALUE : sent.length);
    Inapplicable.unless(
        sent == null || range.length <= sent.length, "the length is past what was sent");
    byte[] expected = sent == null ? new byte[range.length] : Arrays.copyOf(sent, range.length);
    if (sent == null) {
      Arrays.fill(expected, (byte) step.count(Field.ALL));
    }
    MemorySegment actual = range.block.memory.asSlice(range.offset, range.length);
    long wrong = actual.mismatch(MemorySegment.ofArray(expected));
    if (wrong >= 0) {
      model.journal.fail(
          Check.EXPECTATION,
          range.block.node.name(),
          "byte {} of the {} is {}, not {}",
          step.amount(Field.AT) + wrong,
          range.block,
          Byte.toUnsignedInt(actual.get(ValueLayout.JAVA_BYTE, wrong)),
          Byte.toUnsignedInt(expected[(int) wrong]));
    }
  }

  /** Without a length, the range goes to the end of the memory, or as far as is wanted. */
  private Range range(Step step, long wanted) {
    Block block = checkers.blocks.named(step, Field.BLOCK);
    Inapplicable.unless(!block.isFreed(), "the memory has been freed");
    Inapplicable.unless(block.kind != MemoryKind.SPARSE, "sparse memory has no bytes of its own");
    long room = block.size() - step.amount(Field.AT);
    long length =
        step.has(Field.LENGTH)
            ? step.amount(Field.LENGTH)
            : wanted == Long.MAX_VALUE ? room : wanted;
    Inapplicable.unless(length > 0 && length <= room, "the range is empty, or outside the memory");
    return new Range(block, block.guardBytes() + step.count(Field.AT), (int) length);
  }
}
