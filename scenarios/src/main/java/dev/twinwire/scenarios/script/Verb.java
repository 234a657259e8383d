package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Words;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Every kind of step, with its arguments in order and its options. */
@SuppressWarnings("ImmutableEnumChecker") // The collections are unmodifiable.
public enum Verb {
  CONNECT(Group.REQUEST, "NODE PEER", "LINK TOKEN REJECT RECONNECTING DEAD_ADDRESSES UNWATCHED"),
  FLUSH(Group.REQUEST, "NODE PEER", "LINK"),
  CLOSE(Group.REQUEST, "NODE PEER", "LINK"),
  ABORT(Group.REQUEST, "NODE PEER", "LINK"),
  SEND(Group.REQUEST, "NODE PEER SIZE", "LINK TAG MEMORY CONFINED IN AT PARTS", Kind.MEMORY),
  RECEIVE(
      Group.REQUEST, "NODE SOURCE SIZE", "LINK TAG MASK MEMORY CONFINED IN AT PARTS", Kind.MEMORY),
  DISCARD(Group.REQUEST, "NODE SOURCE", "LINK TAG MASK"),
  CLAIM(Group.REQUEST, "NODE SOURCE", "LINK TAG MASK", Kind.CLAIM),
  TRY_CLAIM(Group.ACTION, "NODE SOURCE", "LINK TAG MASK AS", Kind.CLAIM, Kind.REQUEST),
  PEEK(Group.ACTION, "NODE SOURCE", "LINK TAG MASK AS", Kind.REQUEST),
  RECEIVE_CLAIM(Group.REQUEST, "CLAIM SIZE", "MEMORY CONFINED IN AT PARTS", Kind.MEMORY),
  DISCARD_CLAIM(Group.REQUEST, "CLAIM", ""),
  CALL(
      Group.REQUEST,
      "NODE PEER SIZE",
      "LINK REPLY HANDLER LENT SLOW_HANDLER ECHO CODE INTO INTO_MEMORY INTO_BLOCK MEMORY IN AT PARTS"
          + " CONFINED BLOCKING_HANDLER NO_ANSWER",
      Kind.CALL,
      Kind.MEMORY),
  ANSWER(Group.REQUEST, "CALL", "ECHO MEMORY CONFINED IN AT PARTS", Kind.MEMORY),
  FAIL(Group.ACTION, "CALL", "CODE"),
  EXPOSE(
      Group.ACTION,
      "NODE SIZE",
      "TO LINK NO_READ NO_WRITE ATOMIC MEMORY CONFINED IN AT AS",
      Kind.EXPOSURE),
  REVOKE(Group.REQUEST, "EXPOSURE", ""),
  WRITE(Group.REQUEST, "NODE PEER EXPOSURE SIZE", "LINK OFFSET MEMORY CONFINED IN AT", Kind.MEMORY),
  READ(Group.REQUEST, "NODE PEER EXPOSURE SIZE", "LINK OFFSET MEMORY CONFINED IN AT", Kind.MEMORY),
  SWAP(Group.REQUEST, "NODE PEER EXPOSURE", "LINK OFFSET COMPARE VALUE"),
  ADD(Group.REQUEST, "NODE PEER EXPOSURE", "LINK OFFSET VALUE"),
  CANCEL(Group.ACTION, "REQUEST", "STAGE"),
  DEADLINE(Group.ACTION, "REQUEST TIME", "STAGE OR_VALUE"),
  LISTEN(Group.ACTION, "NODE", ""),
  UNLISTEN(Group.ACTION, "NODE", ""),
  SHUTDOWN(Group.ACTION, "NODE", "LEAKY AT_EVENT"),
  RESTART(Group.CONTROL, "NODE", ""),
  ALLOCATE(Group.ACTION, "NODE SIZE", "MEMORY AS", Kind.MEMORY),
  FREE(Group.ACTION, "BLOCK", "FIRST_PART"),
  REMAP(Group.ACTION, "BLOCK", ""),
  INVALIDATE(Group.ACTION, "BLOCK", ""),
  FILL(Group.ACTION, "BLOCK ALL", "AT LENGTH"),
  ACCEPT(Group.REQUEST, "NODE", ""),
  JOIN(Group.ACTION, "REQUEST", "TIMEOUT"),
  INTERRUPT(Group.CONTROL, "NODE", "THREAD AT_EVENT"),
  CRASH(Group.CONTROL, "NODE", ""),

  SERVE(Group.CONTROL, "NODE SIZE", ""),
  CREATE(Group.SPACE, "NODE", "SPACE"),
  RECOVER(Group.SPACE, "NODE", "SPACE LAZY IF_IDLE BY_ID AT_EVENT"),
  LIST(Group.SPACE, "NODE", "SPACE"),
  PUT(Group.SPACE, "NODE TAG SIZE", "LONG_TAG STREAMED BLANK ROOT THROWS"),
  CHANGE(Group.SPACE, "NODE TAG SIZE", "LONG_TAG OFFSET ROOT"),
  DROP(Group.SPACE, "NODE TAG", "LONG_TAG"),
  LOOK(Group.SPACE, "NODE TAG", "LONG_TAG OFFSET LENGTH CONFINED"),
  VERIFY(Group.SPACE, "NODE", ""),
  COMMIT(Group.SPACE, "NODE", ""),
  ROLLBACK(Group.SPACE, "NODE", ""),
  RECONNECT(Group.SPACE, "NODE", ""),
  LEAVE(Group.SPACE, "NODE", ""),
  DESTROY(Group.SPACE, "NODE", ""),
  GARBLE(Group.SPACE, "NODE", "INDEX"),

  PAUSE(Group.FAULT, "NODE TIME", "AT_EVENT"),
  STALL(Group.FAULT, "NODE TIME", ""),
  DELAY(Group.FAULT, "NODE PEER TIME", ""),
  PARTITION(Group.FAULT, "NODE PEER", "NIC_ONLY AT_EVENT"),
  KILL(Group.FAULT, "NODE", "AT_EVENT"),
  POWER_OFF(Group.FAULT, "NODE", "AT_EVENT"),
  FAIL_CONNECTION(Group.FAULT, "NODE", "INDEX AT_EVENT"),
  REMOVE_DEVICE(Group.FAULT, "NODE", ""),
  REFUSE_REGISTRATION(Group.FAULT, "NODE", "AFTER REPEAT"),
  REFUSE_POST(Group.FAULT, "NODE", "AFTER REPEAT"),
  REFUSE_RECEIVE(Group.FAULT, "NODE", "AFTER REPEAT"),
  HOLD_EVENTS(Group.FAULT, "NODE TIME", ""),
  HOLD_MEMORY(Group.FAULT, "NODE TIME", ""),
  LOSE_CONNECTION_EVENT(Group.FAULT, "NODE", ""),
  REJECT_CONNECTION(Group.FAULT, "NODE", ""),
  HEAL(Group.CONTROL, "", ""),
  PROGRESS(Group.CONTROL, "NODE", ""),
  DELIVER(Group.CONTROL, "COUNT", ""),
  STEP(Group.CONTROL, "COUNT", ""),
  SETTLE(Group.CONTROL, "", ""),
  RUN(Group.CONTROL, "TIME", ""),
  REPEAT(Group.CONTROL, "COUNT", ""),
  END(Group.CONTROL, "", ""),
  AWAIT(Group.CONTROL, "REQUEST", "NOT_BEFORE WITHIN"),
  EXPECT(
      Group.CONTROL,
      "REQUEST OUTCOME",
      "OR EFFECT LENGTH TAG VALUE CODE CONTENT NOT_BEFORE WITHIN"),
  EXPECT_MEMORY(Group.CONTROL, "BLOCK", "AT LENGTH ALL CONTENT"),
  EXPECT_COUNTER(Group.CONTROL, "NODE COUNTER", "IS MIN MAX");

  /** What kind of thing a step does, which decides the options that it shares with others. */
  public enum Group {
    /** Starts a request. */
    REQUEST("TIMEOUT SLOW AGAIN THROWS WHEN VARY BY THREAD BLOCKING AS"),
    /** Calls the library, and has its result at once. */
    ACTION("WHEN VARY BY THREAD"),
    /** Calls remote memory's client, and waits for the outcome. */
    SPACE("VARY BY AS"),
    /** Makes something go wrong. */
    FAULT(""),
    /** Moves or examines the whole cluster. */
    CONTROL("");

    private final String options;

    Group(String options) {
      this.options = options;
    }
  }

  private final Group group;
  private final List<Field> arguments;
  private final List<Field> options;
  private final Set<Kind> defines;

  Verb(Group group, String arguments, String options, Kind... defines) {
    this.group = group;
    this.arguments = fields(arguments).toList();
    this.options = fields(options + " " + group.options).sorted().toList();
    Set<Kind> kinds =
        group == Group.REQUEST || group == Group.SPACE
            ? EnumSet.of(Kind.REQUEST)
            : EnumSet.noneOf(Kind.class);
    Collections.addAll(kinds, defines);
    this.defines = Collections.unmodifiableSet(kinds);
  }

  public Group group() {
    return group;
  }

  /** Returns whether it can fail a run in which the library has kept every promise. */
  public boolean isExpectation() {
    return this == AWAIT || this == EXPECT || this == EXPECT_MEMORY || this == EXPECT_COUNTER;
  }

  /** Returns the fields that follow the verb without a keyword. All are required. */
  public List<Field> arguments() {
    return arguments;
  }

  /** Returns its options in all dialects together; {@link Dialect#options} has those of one. */
  public List<Field> options() {
    return options;
  }

  /** Returns what the name given with {@code as} stands for. */
  public Set<Kind> defines() {
    return defines;
  }

  /** Returns the verb and its arguments, as in {@code send NODE PEER SIZE}. */
  public String usage() {
    return String.join(
        " ",
        Stream.concat(Stream.of(Words.of(this)), arguments.stream().map(Field::name)).toList());
  }

  private static Stream<Field> fields(String names) {
    return Stream.of(names.split(" ")).filter(name -> !name.isEmpty()).map(Field::valueOf);
  }
}
