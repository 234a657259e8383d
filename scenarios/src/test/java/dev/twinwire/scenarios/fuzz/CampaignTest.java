package dev.twinwire.scenarios.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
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
    Set<Verb> unused =
        EnumSet.complementOf(EnumSet.of(Verb.AWAIT, Verb.EXPECT, Verb.EXPECT_COUNTER));
    for (int seed = 0; seed < 100; seed++) {
      Script script = Generator.generate(seed, SIM);
      assertThat(ScriptParser.parse(script.toString())).hasToString(script.toString());
      assertThat(script.header().nodes()).hasSizeBetween(2, 5);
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
