package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.LimitException;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.pin.Registrar;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A device that only remembers what is registered, within a limit. */
final class FakeRegistrar implements Registrar {
  final Map<Pin, FakeRegion> live = new LinkedHashMap<>();
  long limit = Long.MAX_VALUE;
  int calls;

  @Override
  public Pin pin(MemorySegment memory, Set<Access> access, long cost) {
    calls++;
    assertThat(cost).isGreaterThanOrEqualTo(memory.byteSize());
    if (cost > limit - cost()) {
      return null;
    }
    FakeRegion region = new FakeRegion(memory, access, calls);
    Pin pin = new Pin(region, memory, cost);
    live.put(pin, region);
    return pin;
  }

  @Override
  public void unpin(Pin pin) {
    calls++;
    assertThat(live.remove(pin)).as("deregistered once").isNotNull();
  }

  @Override
  public LimitException refusal(String what, long bytes) {
    return new LimitException("refused");
  }

  long cost() {
    return live.keySet().stream().mapToLong(Pin::cost).sum();
  }

  static final class FakeRegion implements Region {
    final MemorySegment memory;
    final Set<Access> access;
    final int key;
    boolean suspended;

    /** Whether it has lapsed while suspended, as a tcp region does when its memory is collected. */
    boolean lapsed;

    FakeRegion(MemorySegment memory, Set<Access> access, int key) {
      this.memory = memory;
      this.access = access;
      this.key = key;
    }

    @Override
    public long address() {
      return (long) key << 32;
    }

    @Override
    public long length() {
      return memory.byteSize();
    }

    @Override
    public int localKey() {
      return key;
    }

    @Override
    public int remoteKey() {
      return key;
    }

    @Override
    public void suspend() {
      suspended = true;
    }

    @Override
    public boolean resume() {
      suspended = lapsed;
      return !lapsed;
    }

    @Override
    public void close() {
      throw new AssertionError("only the registrar closes regions");
    }
  }
}
