package dev.twinwire.memory.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.memory.wire.Entry;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HeapTest {
  private final Capacity capacity = new Capacity(Host.system(), 64 << 20);
  private final Heap heap = new Heap(capacity);

  @Test
  void blocksStartZeroedNeverOverlapAndLeaveNothingBehind() {
    Random random = new Random(1);
    List<Entry> live = new ArrayList<>();
    for (int step = 0; step < 3000; step++) {
      if (live.isEmpty() || random.nextInt(100) < 55) {
        long size = 1L + random.nextInt(random.nextInt(200) == 0 ? 2 << 20 : 3000);
        Entry entry = new Entry("", size, heap.allocate(size));
        assertFilled(entry, (byte) 0);
        heap.slice(entry.location(), size).fill(paint(entry));
        live.add(entry);
      } else {
        free(live.remove(random.nextInt(live.size())));
      }
    }
    live.forEach(this::free);
    assertThat(capacity.used()).isZero();
  }

  @Test
  void aBlockMayTakeAllThatIsFreeButNoMore() {
    assertThatThrownBy(() -> heap.allocate(capacity.total() + 1)).hasMessageContaining("full");
    assertThatThrownBy(() -> heap.allocate(Long.MAX_VALUE)).hasMessageContaining("full");
    heap.free(heap.allocate(capacity.total()), capacity.total());

    assertThat(capacity.free()).as("until its key is revoked").isZero();
    heap.takeRetired().forEach(retired -> capacity.unmap(retired.pages()));
    assertThat(capacity.used()).isZero();
  }

  @Test
  void directoriesCannotFillTheJavaHeapOfALargeServer() {
    Capacity vast = new Capacity(Host.system(), Long.MAX_VALUE / 2);
    assertThatThrownBy(() -> vast.take(Runtime.getRuntime().maxMemory() / 2))
        .hasMessageContaining("-Xmx");
    assertThat(vast.used()).isZero();
  }

  private void free(Entry entry) {
    assertFilled(entry, paint(entry));
    heap.free(entry.location(), entry.size());
    heap.takeRetired().forEach(retired -> capacity.unmap(retired.pages()));
  }

  private void assertFilled(Entry entry, byte value) {
    MemorySegment expected = MemorySegment.ofArray(new byte[(int) entry.size()]).fill(value);
    assertThat(heap.slice(entry.location(), entry.size()).mismatch(expected)).isEqualTo(-1);
  }

  private static byte paint(Entry entry) {
    return (byte) (entry.size() | 1);
  }
}
