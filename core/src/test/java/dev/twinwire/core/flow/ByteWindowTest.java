package dev.twinwire.core.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Settings;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.wire.Greeting;
import org.junit.jupiter.api.Test;

class ByteWindowTest {
  private static final int WINDOW = 8192;

  private final ReceiveBudget budget =
      new ReceiveBudget(Settings.builder().sharedUnexpectedBytes(16 * WINDOW).build());

  private FlowControl endpoint() {
    return new FlowControl(
        new Greeting(16, 8192, 16, WINDOW, 0, 1, 1), budget, new Counters(), () -> {});
  }

  /** Consumes a message and replies; returns whether credits had to leave before the reply. */
  private static boolean exchange(FlowControl flow, int bytes) {
    flow.admitMessage(bytes);
    flow.releaseMessage(bytes);
    boolean extraPacket = flow.mustReturnBudget();
    flow.returned(true);
    return extraPacket;
  }

  @Test
  void repliesSoonCarryTheCreditsOfMessagesThatFillTheFirstWindow() {
    FlowControl flow = endpoint();
    exchange(flow, WINDOW);
    exchange(flow, WINDOW);
    assertThat(exchange(flow, WINDOW)).isFalse();
  }

  @Test
  void smallMessagesTakeNoShare() {
    FlowControl flow = endpoint();
    assertThat(exchange(flow, WINDOW / 2 - 1)).isFalse();
    assertThat(flow.byteShare()).isZero();
  }

  @Test
  void halfOfTheSharedBytesAreKeptForSendersThatRunShort() {
    for (int i = 0; i < 100; i++) {
      exchange(endpoint(), WINDOW / 2);
    }
    assertThat(budget.bytes.spare()).isEqualTo(8 * WINDOW);
  }
}
