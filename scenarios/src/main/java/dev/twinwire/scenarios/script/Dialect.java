package dev.twinwire.scenarios.script;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a script's nodes are, which decides the steps and options that it can carry out. */
@SuppressWarnings("ImmutableEnumChecker") // The table never changes.
public enum Dialect {
  /** Each node is a bare worker. */
  BARE("a script for bare workers", bare()),

  /** Each node is a shared worker, with a few application threads. */
  SHARED(
      "a 'shared' script",
      table(
          "TIMEOUT SLOW THROWS WHEN VARY BY THREAD BLOCKING AS",
          "WHEN VARY BY THREAD",
          """
          CONNECT LINK REJECT RECONNECTING DEAD_ADDRESSES UNWATCHED
          ACCEPT
          FLUSH LINK
          CLOSE LINK
          ABORT LINK
          SEND LINK TAG MEMORY CONFINED PARTS
          RECEIVE LINK TAG MASK MEMORY CONFINED PARTS
          DISCARD LINK TAG MASK
          CLAIM LINK TAG MASK
          TRY_CLAIM LINK TAG MASK AS
          PEEK LINK TAG MASK AS
          RECEIVE_CLAIM MEMORY CONFINED PARTS
          DISCARD_CLAIM
          CALL LINK REPLY HANDLER LENT SLOW_HANDLER ECHO CODE INTO MEMORY CONFINED PARTS \
          BLOCKING_HANDLER NO_ANSWER
          ANSWER ECHO MEMORY CONFINED PARTS
          FAIL CODE
          EXPOSE TO LINK NO_READ NO_WRITE ATOMIC MEMORY CONFINED AS
          REVOKE
          WRITE LINK OFFSET MEMORY CONFINED
          READ LINK OFFSET MEMORY CONFINED
          SWAP LINK OFFSET COMPARE VALUE
          ADD LINK OFFSET VALUE
          CANCEL STAGE
          DEADLINE STAGE OR_VALUE
          JOIN TIMEOUT
          INTERRUPT THREAD
          FREE
          LISTEN
          UNLISTEN
          SHUTDOWN LEAKY
          RESTART
          CRASH
          PARTITION
          FAIL_CONNECTION INDEX
          REMOVE_DEVICE
          HEAL
          STEP
          SETTLE
          RUN
          REPEAT
          END
          AWAIT NOT_BEFORE WITHIN
          EXPECT OR EFFECT LENGTH TAG VALUE CODE CONTENT NOT_BEFORE WITHIN
          """)),

  /** One node is a memory server, and each of the others runs a client. */
  REMOTE_MEMORY(
      "a 'remote-memory' script",
      table(
          "",
          "",
          """
          SERVE
          SHUTDOWN AT_EVENT
          RESTART
          INTERRUPT AT_EVENT
          PAUSE AT_EVENT
          KILL AT_EVENT
          POWER_OFF AT_EVENT
          PARTITION AT_EVENT
          FAIL_CONNECTION INDEX AT_EVENT
          HEAL
          SETTLE
          RUN
          REPEAT
          END
          AWAIT
          EXPECT OR
          """,
          Stream.of(Verb.values()).filter(verb -> verb.group() == Verb.Group.SPACE).toList())),

  /** There are no steps: the seed picks one of the TCP backend's trials. */
  TCP_TRIAL("a 'tcp-trial' script", Map.of()),

  /** There are no steps: the seed picks a drill. */
  DRILL("a 'drill' script", Map.of()),

  /** There are no steps: the seed picks a drill of streams and hand-overs. */
  STREAM_DRILL("a 'stream-drill' script", Map.of());

  final String description;
  private final Map<Verb, List<Field>> options;
  private final List<Verb> verbs;

  Dialect(String description, Map<Verb, List<Field>> options) {
    this.description = description;
    this.options = options;
    this.verbs = List.copyOf(options.keySet());
  }

  public List<Verb> verbs() {
    return verbs;
  }

  public boolean allows(Verb verb) {
    return options.containsKey(verb);
  }

  /** Returns the options that a verb has here. */
  public List<Field> options(Verb verb) {
    return options.getOrDefault(verb, List.of());
  }

  private static Map<Verb, List<Field>> bare() {
    Set<Verb> otherVerbs = EnumSet.range(Verb.ACCEPT, Verb.GARBLE);
    Set<Field> otherFields = EnumSet.range(Field.RECONNECTING, Field.AT_EVENT);
    Map<Verb, List<Field>> table = new EnumMap<>(Verb.class);
    for (Verb verb : Verb.values()) {
      if (!otherVerbs.contains(verb)) {
        table.put(verb, verb.options().stream().filter(f -> !otherFields.contains(f)).toList());
      }
    }
    return table;
  }

  private static Map<Verb, List<Field>> table(String ofRequests, String ofActions, String rows) {
    return table(ofRequests, ofActions, rows, List.of());
  }

  /**
   * Reads rows of a verb and the options that it has besides those of its group.
   *
   * @param whole further verbs, with all their options
   */
  private static Map<Verb, List<Field>> table(
      String ofRequests, String ofActions, String rows, List<Verb> whole) {
    Map<Verb, List<Field>> table = new EnumMap<>(Verb.class);
    for (String row : rows.lines().toList()) {
      Verb verb = Verb.valueOf(row.split(" ", 2)[0]);
      String shared =
          switch (verb.group()) {
            case REQUEST -> ofRequests;
            case ACTION -> ofActions;
            default -> "";
          };
      List<String> names = List.of((row + " " + shared).split(" ", -1));
      List<String> own = names.subList(1, names.size());
      table.put(verb, verb.options().stream().filter(f -> own.contains(f.name())).toList());
    }
    whole.forEach(verb -> table.put(verb, verb.options()));
    return table;
  }
}
