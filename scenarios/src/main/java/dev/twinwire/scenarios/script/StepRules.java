package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks of a step that no single field can make. */
final class StepRules {
  private static final List<Verb> RECEIVERS =
      List.of(Verb.RECEIVE, Verb.RECEIVE_CLAIM, Verb.READ, Verb.CALL);
  private static final List<Verb> SENDERS = List.of(Verb.SEND, Verb.WRITE, Verb.ANSWER);
  private static final List<Verb> MAY_BE_SPARSE =
      List.of(Verb.SEND, Verb.RECEIVE, Verb.RECEIVE_CLAIM, Verb.EXPOSE);
  private static final List<Verb> MAY_GO_ON =
      List.of(Verb.SEND, Verb.RECEIVE, Verb.DISCARD, Verb.CALL, Verb.WRITE, Verb.READ, Verb.ADD);
  private static final List<Outcome> WITH_CONTENT = List.of(Outcome.DONE, Outcome.TRUNCATED);
  private static final List<Outcome> WITHOUT_RESULT =
      List.of(Outcome.PENDING, Outcome.BUSY, Outcome.NOTHING);

  private static final List<Field> RESULTS =
      List.of(Field.EFFECT, Field.LENGTH, Field.TAG, Field.VALUE, Field.CODE, Field.CONTENT);

  private final Header header;
  private final Map<String, Step> definitions;

  /** Keeps the map, to which the parser adds each name that a step defines. */
  StepRules(Header header, Map<String, Step> definitions) {
    this.header = header;
    this.definitions = definitions;
  }

  /** Checks the next step, whose line has been read to its end. */
  void check(Step step, Line line) {
    checkSparse(step);
    checkRepetition(step);
    step.require(
        step.has(Field.IN) ? !step.has(Field.MEMORY) : !step.has(Field.AT) || step.has(Field.BLOCK),
        "write either 'memory KIND' or 'in NAME [at OFFSET]'");
    step.require(
        !(step.has(Field.INTO_MEMORY) && step.has(Field.INTO_BLOCK)),
        "write either 'into-memory KIND' or 'into-block NAME'");
    checkPeer(step);
    if (step.verb() == Verb.EXPECT) {
      checkExpectation(step);
    }
    if (step.verb() == Verb.EXPECT_MEMORY) {
      step.require(
          step.has(Field.ALL) != step.has(Field.CONTENT),
          "say what is expected, with either all or content");
      step.require(
          !step.has(Field.CONTENT) || names(step, Field.CONTENT, SENDERS),
          "'content' names a send, write or answer");
    }
    if (step.verb() == Verb.EXPECT_COUNTER && !hasOptions(step)) {
      throw line.errorAt(line.column(), "say what is expected, with is, min or max");
    }
  }

  /** Checks the limits that repeats can take a script past. */
  static void checkTotals(List<Repeats.Turn> turns) {
    long bytes = 0;
    int sparse = 0;
    for (Repeats.Turn turn : turns) {
      Step step = turn.step();
      bytes += step.bytes();
      sparse += step.isSparse() ? 1 : 0;
      checkSize(step);
      step.require(
          bytes <= Script.MAX_TOTAL_BYTES, "the sizes add up to more than the limit of 1GiB");
      step.require(
          sparse <= Script.MAX_SPARSE_STEPS,
          "a script has at most " + Script.MAX_SPARSE_STEPS + " steps with sparse memory");
    }
  }

  private static void checkSize(Step step) {
    step.require(
        step.isSparse() || step.amount(Field.SIZE) <= Script.MAX_SIZE_BYTES,
        "size must be 0 to 128MiB, unless the memory is sparse");
  }

  private static void checkSparse(Step step) {
    checkSize(step);
    step.require(
        step.choice(Field.INTO_MEMORY, MemoryKind.POOL) != MemoryKind.SPARSE
            && (!step.isSparse() || MAY_BE_SPARSE.contains(step.verb())),
        "sparse memory is for send, receive, receive-claim and expose");
  }

  private static void checkRepetition(Step step) {
    step.require(step.has(Field.VARY) || !step.has(Field.BY), "'by' needs 'vary'");
    if (step.has(Field.VARY)) {
      Field field = step.choice(Field.VARY, Varied.TAG).field;
      step.require(
          step.verb().options().contains(field) || step.has(field),
          "this step has no " + Words.of(field) + " to vary");
    }
    step.require(
        !step.has(Field.AGAIN) || (MAY_GO_ON.contains(step.verb()) && !step.isSparse()),
        "'again' is for send, receive, discard, call, write, read and add, without sparse memory");
  }

  private void checkPeer(Step step) {
    List<String> peers =
        Stream.of(Field.PEER, Field.SOURCE, Field.TO)
            .filter(step::has)
            .map(step::word)
            .filter(peer -> !peer.equals(Script.ANY))
            .toList();
    step.require(
        peers.isEmpty() || !peers.contains(step.word(Field.NODE)),
        "this needs two different nodes");
    step.require(
        !step.has(Field.LINK) || !peers.isEmpty() || header.isLenient(),
        "'link' picks one of the connections with a peer, and this step names no peer");
  }

  /** Refuses comparisons of nothing with nothing, which would always hold. */
  private void checkExpectation(Step step) {
    Outcome outcome = step.choice(Field.OUTCOME, Outcome.DONE);
    step.require(
        !WITHOUT_RESULT.contains(outcome) || RESULTS.stream().noneMatch(step::has),
        "'" + Words.of(outcome) + "' has no result to compare");
    step.require(
        !(step.has(Field.WITHIN) || step.has(Field.NOT_BEFORE))
            || (outcome != Outcome.PENDING && !step.choices(Field.OR).contains(Outcome.PENDING)),
        "a request that may be pending has no time to compare");
    if (step.has(Field.CONTENT)) {
      step.require(WITH_CONTENT.contains(outcome), "'content' needs done or truncated");
      step.require(
          names(step, Field.REQUEST, RECEIVERS) && names(step, Field.CONTENT, SENDERS),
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
}
