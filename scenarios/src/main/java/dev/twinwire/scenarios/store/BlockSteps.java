package dev.twinwire.scenarios.store;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Scripted;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The steps that read blocks, and change them in a transaction. */
final class BlockSteps {
  private final Model model;
  private long lastKey;
  private @Nullable Block foreign;
  private @Nullable Opening ownerOfForeign;

  BlockSteps(Model model) {
    this.model = model;
  }

  /** Returns the open transaction, and begins one if there is none. */
  Edit edit(Opening opening) {
    Edit edit = opening.edit;
    if (edit == null) {
      edit = new Edit(opening.space.begin(), opening.base);
      opening.edit = edit;
      model.misuse(
          opening.client,
          IllegalStateException.class,
          "a second transaction",
          opening.space::begin);
    } else if (edit.inDoubt) {
      throw model.refusal(opening.client, MemoryException.Reason.IN_DOUBT, opening.space::begin);
    }
    return edit;
  }

  void put(Opening opening, Step step) {
    Edit edit = edit(opening);
    Transaction tx = edit.transaction;
    String tag = Model.tag(step);
    int size = step.count(Field.SIZE);
    if (edit.blocks.containsKey(tag)) {
      throw model.refusal(
          opening.client, MemoryException.Reason.DUPLICATE_TAG, () -> tx.allocate(tag, size));
    }
    if (step.has(Field.LONG_TAG)) {
      model.misuse(
          opening.client,
          IllegalArgumentException.class,
          "a tag of 256 bytes",
          () -> tx.allocate(tag + "-", size));
      model.misuse(
          opening.client,
          IllegalArgumentException.class,
          "an empty tag",
          () -> tx.allocate("", size));
      model.misuse(
          opening.client,
          IllegalArgumentException.class,
          "half of a character",
          () -> tx.allocate(tag.substring(0, 3), size));
      model.misuse(
          opening.client,
          IllegalArgumentException.class,
          "a negative size",
          () -> tx.allocate(tag, -1));
    }
    byte[] bytes = step.has(Field.BLANK) ? new byte[size] : fresh(size);
    Block block =
        step.has(Field.STREAMED)
            ? tx.allocate(
                tag, size, (offset, into) -> stream(opening, edit, tag, bytes, offset, into))
            : tx.allocate(tag, size);
    edit.put(tag, bytes);
    edit.allocated.add(block);
    Block other = foreign;
    if (other != null && !opening.equals(ownerOfForeign)) {
      model.misuse(
          opening.client,
          IllegalArgumentException.class,
          "a block of another space",
          () -> tx.setRoot(other));
    }
    foreign = block;
    ownerOfForeign = opening;
    if (!step.has(Field.BLANK)) {
      edit.filled.add(tag);
    }
    if (step.has(Field.THROWS) && size > 0) {
      edit.failing.add(tag);
    }
    if (step.has(Field.ROOT)) {
      tx.setRoot(block);
      edit.setRoot(tag);
    }
    if (!step.has(Field.BLANK) && !step.has(Field.STREAMED)) {
      // A rollback that was cut off may make this ask the server, and fail.
      MemorySegment view = block.segment();
      model.require(isZero(view), Check.PAYLOAD, opening.client, "a new block is not zeroed");
      view.copyFrom(MemorySegment.ofArray(bytes));
    }
  }

  private void stream(
      Opening opening, Edit edit, String tag, byte[] bytes, long offset, MemorySegment into)
      throws IOException {
    model.require(
        isZero(into), Check.PAYLOAD, opening.client, "a source is given memory that is not zeroed");
    edit.staged = true;
    if (edit.failing.remove(tag)) {
      throw new IOException(Scripted.TEXT);
    }
    into.copyFrom(MemorySegment.ofArray(bytes).asSlice(offset, into.byteSize()));
  }

  void change(Opening opening, Step step) {
    Edit edit = edit(opening);
    String tag = Model.tag(step);
    Block block = block(opening, tag);
    long offset = step.amount(Field.OFFSET);
    int size = step.count(Field.SIZE);
    if (offset + size > block.size()) {
      model.misuse(
          opening.client,
          IndexOutOfBoundsException.class,
          "a mark outside its block",
          () -> edit.transaction.mark(block, offset, size));
      throw new Inapplicable("the range is outside the block");
    }
    // A range may be marked before it is changed, or afterwards.
    boolean first = size % 2 == 0;
    if (first) {
      mark(edit, block, offset, size);
    }
    byte[] bytes = fresh(size);
    block.segment().asSlice(offset, size).copyFrom(MemorySegment.ofArray(bytes));
    edit.failing.remove(tag);
    if (!first) {
      mark(edit, block, offset, size);
    }
    edit.change(tag, (int) offset, bytes);
    if (step.has(Field.ROOT)) {
      edit.transaction.setRoot(block);
      edit.setRoot(tag);
    }
  }

  private static void mark(Edit edit, Block block, long offset, long size) {
    if (size == block.size()) {
      edit.transaction.mark(block);
    } else {
      edit.transaction.mark(block, offset, size);
    }
  }

  void drop(Opening opening, Step step) {
    Edit edit = edit(opening);
    String tag = Model.tag(step);
    if (!edit.blocks.containsKey(tag)) {
      throw model.refusal(
          opening.client, MemoryException.Reason.UNKNOWN_TAG, () -> edit.transaction.free(tag));
    }
    Block block = block(opening, tag);
    edit.transaction.free(tag);
    edit.drop(tag);
    edit.freed.add(block);
    model.misuse(
        opening.client,
        IllegalStateException.class,
        "marking a freed block",
        () -> edit.transaction.mark(block, 0, 0));
  }

  /** Reads a range without making a view. */
  void look(Opening opening, Step step) {
    String tag = Model.tag(step);
    Block block = block(opening, tag);
    byte[] expected = Objects.requireNonNull(opening.blocks().get(tag));
    long offset = step.amount(Field.OFFSET);
    long length =
        step.has(Field.LENGTH) ? step.amount(Field.LENGTH) : Math.max(0, block.size() - offset);
    Inapplicable.unless(length <= block.size() + 1, "the range is outside the block");
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment into =
          step.has(Field.CONFINED)
              ? arena.allocate(length, Long.BYTES)
              : MemorySegment.ofArray(new byte[(int) length]);
      into.fill((byte) 1);
      if (offset + length > block.size()) {
        model.misuse(
            opening.client,
            IndexOutOfBoundsException.class,
            "a read outside its block",
            () -> block.read(offset, into));
        throw new Inapplicable("the range is outside the block");
      }
      block.read(offset, into);
      compare(opening, block, into, MemorySegment.ofArray(expected).asSlice(offset, length));
    }
  }

  /** Compares the directory, the root and every view with the model. */
  void verify(Opening opening) {
    Space space = opening.space;
    List<Block> found = space.blocks();
    model.require(
        found.stream().map(Block::tag).toList().equals(List.copyOf(opening.blocks().keySet()))
            && space.root().map(Block::tag).equals(opening.root())
            && space.version() == opening.base.version(),
        Check.PAYLOAD,
        opening.client,
        "the tags, the root or the version are wrong: {} blocks, where there should be {}",
        found.size(),
        opening.blocks().size());
    model.journal.stopIfFailed();
    for (Block block : found) {
      MemorySegment view = block.segment();
      if (opening.edit != null && opening.edit.created.containsKey(block.tag())) {
        opening.edit.filled.add(block.tag());
      }
      model.require(
          view.address() % 16 == 0 && view.equals(block.segment()),
          Check.PAYLOAD,
          opening.client,
          "a view moves, or is not aligned");
      compare(
          opening,
          block,
          view,
          MemorySegment.ofArray(Objects.requireNonNull(opening.blocks().get(block.tag()))));
    }
  }

  private Block block(Opening opening, String tag) {
    byte[] expected = opening.blocks().get(tag);
    Space space = opening.space;
    if (expected == null) {
      throw model.refusal(
          opening.client, MemoryException.Reason.UNKNOWN_TAG, () -> space.block(tag));
    }
    Block block = space.block(tag, expected.length);
    RuntimeException mismatch =
        model.refusal(
            opening.client,
            MemoryException.Reason.SIZE_MISMATCH,
            () -> space.block(tag, expected.length + (lastKey % 2 == 0 ? 1 : -1)));
    if (!(mismatch instanceof Model.Expected)) {
      throw mismatch;
    }
    return block;
  }

  private void compare(Opening opening, Block block, MemorySegment found, MemorySegment expected) {
    long wrong = found.mismatch(expected);
    model.require(
        wrong < 0,
        Check.PAYLOAD,
        opening.client,
        "{} differs from the model at byte {}",
        block,
        wrong);
  }

  private byte[] fresh(int size) {
    byte[] bytes = new byte[size];
    Payload.fill(MemorySegment.ofArray(bytes), ++lastKey);
    return bytes;
  }

  private static boolean isZero(MemorySegment memory) {
    return memory.mismatch(MemorySegment.ofArray(new byte[(int) memory.byteSize()])) < 0;
  }
}
