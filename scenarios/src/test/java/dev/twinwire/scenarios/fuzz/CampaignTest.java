package dev.twinwire.scenarios.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Repeats;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.spi.Backend;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CampaignTest {
  private static final Target SIM = Target.simulator();

  private static Campaign.Summary run(Plan plan) throws InterruptedException {
    return Campaign.run(plan, _ -> {});
  }

  private static Script script(String lines) {
    return ScriptParser.parse("twinwire-script 1\n" + lines.replace(';', '\n'));
  }

  @Test
  void generatedScriptsPassWhateverTheJobsAndShards() throws InterruptedException {
    Plan plan = Plan.ofSeeds(SIM, 1, 30);
    Campaign.Summary one = run(plan);
    assertThat(one.findings()).isEmpty();
    assertThat(one.totals().runs()).isEqualTo(30);
    assertThat(run(plan.withJobs(3)).totals())
        .usingRecursiveComparison()
        .ignoringFields("time")
        .isEqualTo(one.totals());
    assertThat(
            run(plan.withShard(1, 2)).totals().steps() + run(plan.withShard(2, 2)).totals().steps())
        .isEqualTo(one.totals().steps());
  }

  @Test
  void generatedScriptsSurviveTheirTextAndUseEveryVerb() {
    Set<Verb> unused = EnumSet.allOf(Verb.class);
    unused.removeIf(Verb::isExpectation);
    for (int seed = 0; seed < 600; seed++) {
      Script script = Seeds.script(seed, SIM);
      assertThat(ScriptParser.parse(script.toString())).hasToString(script.toString());
      script.steps().forEach(step -> unused.remove(step.verb()));
    }
    assertThat(unused).isEmpty();
  }

  @Test
  void aFailureIsShrunkToTheStepsThatCauseIt() throws InterruptedException {
    Script noise = Generator.generate(3, SIM, 40);
    List<Step> steps = new ArrayList<>(noise.steps());
    steps.addAll(
        0, script("send a b 3000 tag 99 as s;receive b a 2000 tag 99 as r;expect r done").steps());
    Campaign.Finding finding =
        run(Plan.ofScripts(SIM, List.of(noise.withSteps(steps)))).findings().getFirst();

    Script saved = ScriptParser.parse(finding.shrunk().toString());
    assertThat(saved.steps()).map(Step::verb).containsExactly(Verb.SEND, Verb.RECEIVE, Verb.EXPECT);
    assertThat(saved.steps().getFirst()).hasToString("send a b 1 tag 99 as s1");
    assertThat(saved.header().settings()).isEmpty();
    assertThat(Executor.run(saved, SIM).failure()).isEqualTo(finding.failure());
  }

  @Test
  void aWholeRoundHasOldWorkersManyRequestsManyConnectionsAndLongMessages() {
    List<Script> large =
        LongStream.rangeClosed(1, Seeds.WHOLE_ROUND / 500)
            .mapToObj(i -> Seeds.script(500 * i, SIM))
            .toList();
    List<Step> steps = large.stream().flatMap(script -> script.steps().stream()).toList();
    assertThat(steps).anyMatch(step -> step.amount(Field.COUNT) > 1 << 16);
    assertThat(steps).anyMatch(step -> step.amount(Field.SIZE) > 1L << 32);
    assertThat(large)
        .anyMatch(script -> script.header().settingsOf("a").build().maxEndpoints() > 2048);
    assertThat(LongStream.range(1, 300).mapToObj(seed -> Seeds.script(seed, SIM).header().age()))
        .contains(0, 8, 16, 31, 32);
  }

  @Test
  void stepsThatOnlyFillAQueueAreFoldedIntoARepeat() {
    Script script = script("send a b 1;progress a;".repeat(40));
    Script shrunk =
        Shrinker.shrink(
            script,
            candidate ->
                Repeats.unroll(candidate.steps()).stream()
                        .filter(turn -> turn.step().verb() == Verb.SEND)
                        .count()
                    >= 40,
            10_000);
    assertThat(shrunk.steps())
        .map(Step::toString)
        .containsExactly("repeat 40", "send a b 0", "end");
  }

  @Test
  void aScriptThatStaysLongMakesWayForALaterOne() {
    Script tangled = script("heal;".repeat(20));
    Script plain = script("settle;kill a;settle");
    Failure failure = new Failure(Check.HANG, "kind", "message", 0);
    Campaign.Finding finding =
        new Reduction(
                Plan.ofScripts(SIM, List.of(tangled, script("settle"), plain)),
                candidate -> {
                  String text = candidate.toString();
                  return text.equals(tangled.toString()) || text.contains("kill") ? failure : null;
                },
                new Campaign.Finding(0, tangled, tangled, failure))
            .search();
    assertThat(finding.run()).isEqualTo(2);
    assertThat(finding.shrunk().steps()).map(Step::toString).containsExactly("kill a");
  }

  @Test
  void aSweepHasEveryFaultAtEveryStep() throws InterruptedException {
    List<Script> sweep = Sweep.of(script("send a b 40k as s;receive b a 40k;expect s done"), SIM);
    for (int index = 0; index <= 3; index++) {
      int at = index;
      assertThat(sweep)
          .map(script -> script.steps().get(at).verb())
          .containsAll(
              EnumSet.allOf(Verb.class).stream()
                  .filter(v -> v.group() == Verb.Group.FAULT)
                  .toList());
    }
    assertThat(run(Plan.ofScripts(SIM, sweep)).findings()).isEmpty();
  }

  @Test
  void aSweepPartitionsEveryPairOfNodes() {
    assertThat(Sweep.of(script("nodes a b c d"), SIM))
        .map(script -> script.steps().getFirst())
        .filteredOn(fault -> fault.verb() == Verb.PARTITION)
        .map(Step::toString)
        .doesNotHaveDuplicates()
        .hasSize(6);
  }

  @Test
  void runsThatDifferAreReportedWithTheFirstEventThatDoes() {
    Script script = script("send a b 1");
    AtomicLong seeds = new AtomicLong();
    Supplier<Report> flaky =
        () ->
            Executor.trace(
                script.withHeader(script.header().withSeed(seeds.incrementAndGet())), SIM);
    Report first = flaky.get();
    assertThat(Determinism.compare(script, first, first, flaky)).isNull();

    Failure failure = Determinism.compare(script, first, flaky.get(), flaky);
    assertThat(failure.check()).isEqualTo(Check.DETERMINISM);
    assertThat(failure.message()).contains("differ from event", "ConnectRequested");
  }

  @Test
  void aRunThatNeverReturnsIsGivenUp() {
    CountDownLatch release = new CountDownLatch(1);
    Backend stuck =
        (Backend)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Backend.class},
                (_, _, _) -> {
                  release.await();
                  throw new IllegalStateException("released");
                });
    Watchdog watchdog = new Watchdog(Target.real(stuck, null), Duration.ofMillis(1));
    try {
      assertThatThrownBy(() -> watchdog.watch(() -> watchdog.run(script("settle"), false)))
          .isInstanceOfSatisfying(
              Watchdog.Stuck.class,
              e -> assertThat(e.report().failure().check()).isEqualTo(Check.HANG));
    } finally {
      release.countDown();
    }
  }
}
