package dev.twinwire.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.verbs.Structs.RecvWr;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Posts to a stand-in for a driver, which can fail in ways that soft-RoCE does not. */
@OnLinux
class WorkQueueTest {
  @SuppressWarnings("MustBeClosedChecker") // Closed after each test.
  private final Arena arena = Arena.ofConfined();

  private final List<Long> taken = new ArrayList<>();
  private final EventQueue events = new EventQueue();
  private final WorkRequest[] batch =
      LongStream.range(0, 200)
          .mapToObj(id -> new WorkRequest(1).receive(id))
          .toArray(WorkRequest[]::new);
  private int room = Integer.MAX_VALUE;
  private int refusal = Abi.ENOMEM;
  private int doorbellError;
  private WorkQueue queue;

  @BeforeEach
  @SuppressWarnings("restricted") // The stand-in is called as C.
  void linkDriver() throws ReflectiveOperationException {
    FunctionDescriptor signature = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    MemorySegment driver =
        Linker.nativeLinker()
            .upcallStub(
                MethodHandles.lookup().bind(this, "drive", signature.toMethodType()),
                signature,
                arena);
    queue = new ReceiveWorkQueue(new ReceiveEncoder(arena), driver, 0, events, 1);
  }

  @AfterEach
  void free() {
    arena.close();
  }

  int drive(long unusedQueue, long first, long refused) {
    for (long wr = first; wr != 0; wr = Memory.getLong(wr + RecvWr.NEXT)) {
      if (taken.size() == room) {
        Memory.putLong(refused, wr);
        return refusal;
      }
      taken.add(Memory.getLong(wr + RecvWr.WR_ID));
    }
    return doorbellError;
  }

  @Test
  void aBatchOfAnyLengthArrivesWholeAndInOrderAfterAShortOne() {
    assertThat(queue.post(batch, 1)).isOne();
    taken.clear();
    assertThat(queue.post(batch, 200)).isEqualTo(200);
    assertThat(taken).isEqualTo(LongStream.range(0, 200).boxed().toList());
  }

  @Test
  void aFullQueueIsACountWhicheverSignTheDriverUses() {
    room = 70;
    assertThat(queue.post(batch, 200)).isEqualTo(70);
    assertThat(queue.post(batch, 1)).isZero();
    refusal = -Abi.ENOMEM;
    assertThat(queue.post(batch, 1)).isZero();
  }

  @Test
  void anInvalidRequestEndsTheBatchAndThrowsOnlyIfFirst() {
    batch[3].send(3);
    assertThat(queue.post(batch, 10)).isEqualTo(3);
    batch[0].send(0);
    assertThatThrownBy(() -> queue.post(batch, 10)).hasMessageContaining("only receives");
    assertThat(taken).hasSize(3);
  }

  @Test
  void theDriversOwnObjectionFollowsTheSameRule() {
    room = 2;
    refusal = Abi.EINVAL;
    assertThat(queue.post(batch, 10)).isEqualTo(2);
    assertThatThrownBy(() -> queue.post(batch, 10))
        .isInstanceOfSatisfying(
            TransportException.class,
            e -> assertThat(e.reason()).isEqualTo(TransportException.Reason.INVALID));
  }

  @Test
  void aFailedDoorbellKeepsTheWorkAndFailsTheDeviceOnce() {
    doorbellError = Abi.EIO;
    assertThat(queue.post(batch, 2)).isEqualTo(2);
    assertThat(queue.post(batch, 2)).isEqualTo(2);
    assertThat(events.poll()).isInstanceOf(Event.DeviceFailed.class);
    assertThat(events.poll()).isNull();
  }

  @Test
  void aCountBeyondTheArrayPostsNothing() {
    assertThatThrownBy(() -> queue.post(batch, 201)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(taken).isEmpty();
  }
}
