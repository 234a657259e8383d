package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.verbs.Structs.SendWr;
import dev.twinwire.verbs.Structs.Sge;
import dev.twinwire.verbs.Structs.Wc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@OnLinux
class EncodingTest {
  @SuppressWarnings("MustBeClosedChecker") // Closed after each test.
  private final Arena arena = Arena.ofConfined();

  private final SendEncoder encoder = new SendEncoder(arena);
  private final CompletionDecoder decoder = new CompletionDecoder(arena);
  private final SendRules rules = new SendRules(2, 16, 1000);
  private final WorkRequest request = new WorkRequest(4);
  private final WorkCompletion completion = new WorkCompletion();
  private final long wr = encoder.chain.request(0);

  @AfterEach
  void free() {
    arena.close();
  }

  @Test
  void anImmediateTravelsInNetworkOrder() {
    encoder.encode(0, request.send(1).withImmediate(0x01020304));
    assertThat(Memory.getInt(wr + SendWr.OPCODE)).isEqualTo(Abi.IBV_WR_SEND_WITH_IMM);
    assertThat(Memory.getBytes(wr + SendWr.IMM_DATA, 4)).containsExactly(1, 2, 3, 4);

    Memory.putBytes(decoder.address() + Wc.IMM_DATA, new byte[] {5, 6, 7, 8});
    Memory.putInt(decoder.address() + Wc.WC_FLAGS, Abi.IBV_WC_WITH_IMM);
    assertThat(decoder.decode(0, completion)).isTrue();
    assertThat(completion.immediate()).isEqualTo(0x05060708);
  }

  @Test
  void atomicOperandsStayInHostOrder() {
    encoder.encode(0, request.compareAndSwap(1, 64, 9, 0x0102, 0x0304).add(8, 8, 3));
    assertThat(Memory.getLong(wr + SendWr.ATOMIC_OPERAND)).isEqualTo(0x0102);
    assertThat(Memory.getLong(wr + SendWr.ATOMIC_SWAP)).isEqualTo(0x0304);
    assertThat(Memory.getInt(wr + SendWr.ATOMIC_RKEY)).isEqualTo(9);
  }

  @Test
  void emptyScatterEntriesNeverReachTheDevice() {
    encoder.encode(0, request.send(1).add(100, 0, 1).add(200, 5, 2).add(300, 0, 3));
    assertThat(Memory.getInt(wr + SendWr.NUM_SGE)).isOne();
    assertThat(Memory.getLong(Memory.getLong(wr + SendWr.SG_LIST) + Sge.ADDR)).isEqualTo(200);

    encoder.encode(0, request.send(1).inline(arena.allocate(8), 0, 0));
    assertThat(Memory.getInt(wr + SendWr.NUM_SGE)).isZero();
  }

  @Test
  void theDriverNeverReadsInlineDataFromTheCallersMemory() {
    MemorySegment data = arena.allocateFrom(ValueLayout.JAVA_BYTE, new byte[] {1, 2, 3, 4});
    encoder.encode(0, request.send(1).inline(data, 1, 2).unsignaled());
    data.fill((byte) 0);
    assertThat(Memory.getBytes(Memory.getLong(encoder.chain.list(0) + Sge.ADDR), 2))
        .containsExactly(2, 3);
    assertThat(Memory.getInt(wr + SendWr.SEND_FLAGS)).isEqualTo(Abi.IBV_SEND_INLINE);
  }

  @Test
  void aFailedCompletionIgnoresWhatAnEarlierOneLeftBehind() {
    Memory.putInt(decoder.address() + Wc.WC_FLAGS, Abi.IBV_WC_WITH_IMM);
    Memory.putInt(decoder.address() + Wc.BYTE_LEN, 77);
    Memory.putInt(decoder.address() + Wc.STATUS, Abi.IBV_WC_WR_FLUSH_ERR);
    assertThat(decoder.decode(0, completion)).isFalse();
    assertThat(completion.status()).isEqualTo(WorkStatus.FLUSHED);
    assertThat(completion.hasImmediate()).isFalse();
    assertThat(completion.length()).isZero();
  }

  @Test
  void whatWouldBreakTheConnectionIsRefusedBeforeThePost() {
    assertThat(rules.objection(request.send(1).add(0, 500, 0).add(0, 500, 0))).isNull();
    assertThat(rules.objection(request.send(1).add(0, 500, 0).add(0, 501, 0)))
        .contains("largest message");
    assertThat(rules.objection(request.send(1).add(0, 1, 0).add(0, 1, 0).add(0, 1, 0)))
        .contains("more scatter");
    assertThat(rules.objection(request.read(1, 0, 0).add(0, -1, 0))).contains("negative");
    assertThat(rules.objection(request.read(1, 0, 0).withImmediate(1))).contains("only a send");
    assertThat(rules.objection(request.fetchAndAdd(1, 4, 0, 1).add(0, 8, 0))).contains("aligned");
    assertThat(rules.objection(request.fetchAndAdd(1, 8, 0, 1).add(0, 4, 0))).contains("8 bytes");
    assertThat(rules.objection(request.receive(1))).contains("postReceives");
  }

  @Test
  void inlineDataMustBeSmallNativeAndAlive() {
    MemorySegment freed;
    try (Arena brief = Arena.ofConfined()) {
      freed = brief.allocate(8);
    }
    assertThat(rules.objection(request.send(1).inline(arena.allocate(17), 0, 16))).isNull();
    assertThat(rules.objection(request.send(1).inline(arena.allocate(17), 0, 17)))
        .contains("maxInlineBytes");
    assertThat(rules.objection(request.send(1).inline(MemorySegment.ofArray(new byte[8]), 0, 8)))
        .contains("heap");
    assertThat(rules.objection(request.send(1).inline(freed, 0, 8))).contains("closed");
  }

  @Test
  void encodingCallingAndDecodingAllocateNothing() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    MemorySegment data = arena.allocate(8);
    long least = Long.MAX_VALUE;
    // The first rounds link method handles.
    for (int round = 0; round < 5; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 1000; i++) {
        encoder.encode(0, request.send(i).inline(data, 0, 8));
        encoder.encode(1, request.write(i, 8, 1).add(16, 100, 2));
        CFunction.GETPAGESIZE.invoke(0, 0, 0, 0);
        decoder.decode(0, completion);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertThat(least).isZero();
  }
}
