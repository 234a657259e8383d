package dev.twinwire.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Host;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ManualExampleTest {
  @Test
  void exampleOfTheManualRuns() {
    // doc:begin simulator
    try (Simulation sim = Simulation.create(42, Profile.strict())) {
      SimNode server = sim.addNode("server");
      Host host = server.backend().host();
      Program program =
          server.start("nap", () -> host.park(Duration.ofHours(1).toNanos(), () -> "its alarm"));
      sim.after(Duration.ofMinutes(5), server::kill);
      sim.run();
      assertThat(program.isDone()).isTrue();
      assertThat(sim.elapsed()).isEqualTo(Duration.ofMinutes(5));
      assertThat(sim.violations()).isEmpty();
    }
    // doc:end
  }
}
