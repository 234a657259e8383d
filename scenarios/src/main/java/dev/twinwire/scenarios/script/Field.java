package dev.twinwire.scenarios.script;

import dev.twinwire.Effect;
import dev.twinwire.core.settings.Quantity;

/** An argument or option of a step. */
@SuppressWarnings("ImmutableEnumChecker") // Every Type is an immutable record.
public enum Field {
  NODE(new Type.Node(false)),
  PEER(new Type.Node(false)),
  SOURCE(new Type.Node(true)),
  TO(new Type.Node(false)),
  LINK(count(1, Script.MAX_LINKS, 1)),
  SIZE(hugeSize()),
  TAG(anyNumber(0)),
  MASK(anyNumber(-1)),
  MEMORY(new Type.Choice(MemoryKind.class)),
  IN(new Type.Name(Kind.MEMORY)),
  AT(size()),
  PARTS(count(1, 16, 1)),
  TOKEN(new Type.Amount(Quantity.SIZE, 4, 4096, 4)),
  REJECT(new Type.Flag()),
  NIC_ONLY(new Type.Flag()),
  REPLY(size()),
  HANDLER(new Type.Choice(Handler.class)),
  LENT(new Type.Flag()),
  SLOW_HANDLER(time()),
  ECHO(new Type.Flag()),
  CODE(count(Integer.MIN_VALUE, Integer.MAX_VALUE, 0)),
  INTO(size()),
  INTO_MEMORY(new Type.Choice(MemoryKind.class)),
  INTO_BLOCK(new Type.Name(Kind.MEMORY)),
  NO_READ(new Type.Flag()),
  NO_WRITE(new Type.Flag()),
  ATOMIC(new Type.Flag()),
  OFFSET(hugeSize()),
  COMPARE(anyNumber(0)),
  VALUE(anyNumber(1)),
  REQUEST(new Type.Name(Kind.REQUEST)),
  CLAIM(new Type.Name(Kind.CLAIM)),
  CALL(new Type.Name(Kind.CALL)),
  EXPOSURE(new Type.Name(Kind.EXPOSURE)),
  BLOCK(new Type.Name(Kind.MEMORY)),
  TIME(time()),
  COUNT(count(1, 1_000_000, 1)),
  AFTER(count(0, 1_000_000, 0)),
  REPEAT(new Type.Flag()),
  INDEX(count(0, 1_000_000, 0)),
  OUTCOME(new Type.Choice(Outcome.class)),
  OR(new Type.Choices(Outcome.class)),
  EFFECT(new Type.Choice(Effect.class)),
  LENGTH(hugeSize()),
  CONTENT(new Type.Name(Kind.REQUEST)),
  ALL(count(0, 255, 0)),
  NOT_BEFORE(time()),
  WITHIN(time()),
  COUNTER(new Type.Word()),
  IS(total()),
  MIN(total()),
  MAX(total()),
  FIRST_PART(new Type.Flag()),
  RECONNECTING(new Type.Flag()),
  DEAD_ADDRESSES(count(0, 4, 0)),
  UNWATCHED(new Type.Flag()),
  CONFINED(new Type.Flag()),
  BLOCKING_HANDLER(new Type.Flag()),
  NO_ANSWER(new Type.Flag()),
  STAGE(new Type.Flag()),
  OR_VALUE(new Type.Flag()),
  LEAKY(new Type.Flag()),
  THREAD(count(1, 8, 1)),
  BLOCKING(new Type.Flag()),
  SPACE(count(1, 8, 1)),
  LAZY(new Type.Flag()),
  IF_IDLE(new Type.Flag()),
  BY_ID(new Type.Flag()),
  LONG_TAG(new Type.Flag()),
  STREAMED(new Type.Flag()),
  BLANK(new Type.Flag()),
  ROOT(new Type.Flag()),
  AT_EVENT(count(0, 1_000_000, 0)),
  TIMEOUT(time()),
  SLOW(time()),
  AGAIN(new Type.Flag()),
  THROWS(new Type.Flag()),
  WHEN(new Type.Name(Kind.REQUEST)),
  VARY(new Type.Choice(Varied.class)),
  BY(count(Integer.MIN_VALUE, Integer.MAX_VALUE, 1)),
  AS(new Type.NewName());

  private final Type type;

  Field(Type type) {
    this.type = type;
  }

  public Type type() {
    return type;
  }

  private static Type size() {
    return new Type.Amount(Quantity.SIZE, 0, Script.MAX_SIZE_BYTES, 0);
  }

  /** Only sparse memory has a size past the ordinary limit. */
  private static Type hugeSize() {
    return new Type.Amount(Quantity.SIZE, 0, Script.MAX_SPARSE_BYTES, 0);
  }

  private static Type total() {
    return new Type.Amount(Quantity.SIZE, 0, Long.MAX_VALUE, 0);
  }

  private static Type time() {
    return new Type.Amount(Quantity.TIME, 0, Script.MAX_TIME_NANOS, 0);
  }

  private static Type count(long least, long most, long byDefault) {
    return new Type.Amount(Quantity.NUMBER, least, most, byDefault);
  }

  private static Type anyNumber(long byDefault) {
    return new Type.Amount(Quantity.NUMBER, Long.MIN_VALUE, Long.MAX_VALUE, byDefault);
  }
}
