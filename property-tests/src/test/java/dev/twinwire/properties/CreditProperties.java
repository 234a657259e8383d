package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Settings;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.flow.ReceiveBudget;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.wire.Greeting;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** The flow control of both ends of a connection, over a wire that delivers when it likes. */
class CreditProperties {
  private static final int BYTE_WINDOW = 1500;
  private static final int SHARED_BYTES = 8000;
  private static final int NO_MESSAGE = -1;

  enum Kind {
    MESSAGE,
    CONTROL,
    DELIVER,
    CONSUME,
    RETURN,
    RESIZE
  }

  @Provide
  Arbitrary<List<Step<Kind>>> steps() {
    return Step.lists(Kind.class);
  }

  @Property(seed = "11", tries = 200)
  void dataLeavesRoomForControlAndNobodyStaysStuck(
      @ForAll("steps") List<Step<Kind>> steps,
      @ForAll @IntRange(min = 2, max = 6) int packets,
      @ForAll @IntRange(min = 1, max = 6) int messages,
      @ForAll @IntRange(min = 1, max = 6) int assured,
      @ForAll @IntRange(max = 12) int shared,
      @ForAll boolean released) {
    Settings settings =
        Settings.builder()
            .maxUnexpectedMessages(messages)
            .endpointUnexpectedMessages(assured)
            .sharedUnexpectedMessages(shared)
            .sharedUnexpectedBytes(SHARED_BYTES)
            .build();
    int extensions = released ? 0 : Greeting.ALL_EXTENSIONS;
    Greeting greeting =
        new Greeting(packets, 1024, Math.min(assured, messages), BYTE_WINDOW, 0, 1, 1, extensions);
    List<End> ends = List.of(new End(greeting, settings), new End(greeting, settings));
    for (Step<Kind> step : steps) {
      End end = step.pick(ends);
      switch (step.kind()) {
        case MESSAGE -> end.sendMessage(step.b());
        case CONTROL -> end.sendControl();
        case DELIVER -> end.readFrom(ends.get(1 - ends.indexOf(end)));
        case CONSUME -> end.consume();
        case RETURN -> end.returnCredits();
        case RESIZE -> end.budget.packets.limitTo(1 + step.b() % 12);
      }
    }
    comeToRest(ends.getFirst(), ends.getLast());
    for (int i = 0; i < 2; i++) {
      FlowControl sender = ends.get(i).flow;
      assertThat(sender.mayOpenPacket(false)).as("a packet credit at rest").isTrue();
      assertThat(sender.mayBeginMessage())
          .as("a message credit, unless the peer holds them all")
          .isEqualTo(ends.get(1 - i).held.size() < messages);
    }
  }

  private static void comeToRest(End one, End other) {
    do {
      one.readFrom(other);
      other.readFrom(one);
      one.returnCredits();
      other.returnCredits();
    } while (!one.sent.isEmpty() || !other.sent.isEmpty());
  }

  private record Packet(
      boolean creditsOnly, int packets, int messages, int bytes, int eagerBytes) {}

  private static final class End {
    final ReceiveBudget budget;
    final FlowControl flow;
    final Queue<Packet> sent = new ArrayDeque<>();
    final Queue<Integer> held = new ArrayDeque<>();

    End(Greeting both, Settings settings) {
      budget = new ReceiveBudget(settings);
      flow = new FlowControl(both, budget, new Counters(), () -> {});
      flow.open(both);
    }

    void sendMessage(int length) {
      if (flow.mayBeginMessage() && flow.mayOpenPacket(false)) {
        int eagerBytes = flow.maySendEagerly(length) ? length : 0;
        flow.spendMessage(eagerBytes);
        post(eagerBytes);
        assertThat(flow.mayOpenPacket(true)).as("a credit for a cancel or a close").isTrue();
      }
    }

    void sendControl() {
      if (flow.mayOpenPacket(true)) {
        post(NO_MESSAGE);
      }
    }

    void returnCredits() {
      if (flow.mustReturnBudget()) {
        sendControl();
      }
      if (flow.mustReturnPackets()) {
        send(new Packet(true, flow.packetsOwed(), 0, 0, NO_MESSAGE));
        assertThat(sent.stream().filter(Packet::creditsOnly))
            .hasSizeLessThanOrEqualTo(FlowControl.UNCOUNTED_PACKETS);
      }
    }

    void readFrom(End peer) {
      Packet packet = peer.sent.poll();
      if (packet != null) {
        flow.onPacket(packet.creditsOnly, packet.packets, packet.messages, packet.bytes);
        if (packet.eagerBytes != NO_MESSAGE) {
          flow.admitMessage(packet.eagerBytes);
          held.add(packet.eagerBytes);
        }
      }
    }

    void consume() {
      if (!held.isEmpty()) {
        flow.releaseMessage(held.remove());
      }
    }

    private void post(int eagerBytes) {
      flow.spendPacket();
      send(
          new Packet(false, flow.packetsOwed(), flow.messagesOwed(), flow.bytesOwed(), eagerBytes));
    }

    private void send(Packet packet) {
      flow.returned(!packet.creditsOnly);
      sent.add(packet);
    }
  }
}
