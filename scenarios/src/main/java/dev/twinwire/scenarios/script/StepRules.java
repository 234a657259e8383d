package dev.twinwire.scenarios.script;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks of a step that no single field can make. */
final class StepRules {
  private static final List<Verb> RECEIVERS =
      List.of(Verb.RECEIVE, Verb.RECEIVE_CLAIM, Verb.READ, Verb.CALL);
  private static final List<Verb> SENDERS = List.of(Verb.SEND, Verb.WRITE, Verb.ANSWER);
  private static final List<Outcome> WITH_CONTENT = List.of(Outcome.DONE, Outcome.TRUNCATED);
  private static final List<Outcome> WITHOUT_RESULT =
      List.of(Outcome.PENDING, Outcome.BUSY, Outcome.NOTHING);

  private final Header header;
  private final Map<String, Step> definitions;
  private long totalBytes;

  /** Keeps the map, to which the parser adds each name that a step defines. */
  StepRules(Header header, Map<String, Step> definitions) {
    this.header = header;
    this.definitions = definitions;
  }

  /** Checks the next step, whose line has been read to its end. */
  void check(Step step, Line line) {
    totalBytes += step.bytes();
    require(
        totalBytes <= Script.MAX_TOTAL_BYTES,
        step,
        "the sizes add up to more than the limit of "
            + Quantity.SIZE.format(Script.MAX_TOTAL_BYTES));
    require(
        step.has(Field.IN) ? !step.has(Field.MEMORY) : !step.has(Field.AT),
        step,
        "write either 'memory KIND' or 'in NAME [at OFFSET]'");
    require(
        !(step.has(Field.INTO_MEMORY) && step.has(Field.INTO_BLOCK)),
        step,
        "write either 'into-memory KIND' or 'into-block NAME'");
    checkPeer(step);
    if (step.verb() == Verb.EXPECT) {
      checkExpectation(step);
    }
    if (step.verb() == Verb.EXPECT_COUNTER && !hasOptions(step)) {
      throw line.errorAt(line.column(), "say what is expected, with is, min or max");
    }
  }

  private void checkPeer(Step step) {
    List<String> peers =
        Stream.of(Field.PEER, Field.SOURCE, Field.TO)
            .filter(step::has)
            .map(step::word)
            .filter(peer -> !peer.equals(Script.ANY))
            .toList();
    require(
        peers.isEmpty() || !peers.contains(step.word(Field.NODE)),
        step,
        "this needs two different nodes");
    require(
        !step.has(Field.LINK) || !peers.isEmpty() || header.isLenient(),
        step,
        "'link' picks one of the connections with a peer, and this step names no peer");
  }

  /** Refuses comparisons of nothing with nothing, which would always hold. */
  private void checkExpectation(Step step) {
    Outcome outcome = step.choice(Field.OUTCOME, Outcome.DONE);
    require(
        !WITHOUT_RESULT.contains(outcome) || !hasOptions(step),
        step,
        "'" + Words.of(outcome) + "' has no result to compare");
    if (step.has(Field.CONTENT)) {
      require(WITH_CONTENT.contains(outcome), step, "'content' needs done or truncated");
      require(
          names(step, Field.REQUEST, RECEIVERS) && names(step, Field.CONTENT, SENDERS),
          step,
          "'content' compares a receive, read or call with a send, write or answer, in that order");
    }
  }

  /** A name that no step defines is left for the executor to report. */
  private boolean names(Step step, Field field, List<Verb> verbs) {
    Step definition = definitions.get(step.word(field));
    return definition == null || verbs.contains(definition.verb());
  }

  private static boolean hasOptions(Step step) {
    return step.fields().size() > step.verb().arguments().size();
  }

  private static void require(boolean holds, Step step, String cause) {
    if (!holds) {
      throw new ScriptException(step.line(), step.column(), cause);
    }
  }
}
