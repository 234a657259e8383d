package dev.twinwire.core.device;

import dev.twinwire.Settings;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Trait;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A worker's own device context, with the objects that all its endpoints share. */
public record Nic(
    Device device,
    Limits limits,
    Set<Trait> traits,
    Sizing sizing,
    Domain domain,
    CompletionQueue completions,
    @Nullable SharedReceiveQueue sharedQueue) {
  /** Opens all of it, or throws with none of it open. */
  public static Nic open(Backend backend, Settings settings, PinBudget budget) {
    Deque<Runnable> undo = new ArrayDeque<>();
    try {
      Device device = backend.open(settings.address());
      undo.push(device::close);
      Sizing sizing =
          Sizing.of(settings, device.limits(), device.traits(), backend.host(), budget.limit());
      Domain domain = device.createDomain();
      undo.push(domain::close);
      CompletionQueue completions = device.createCompletionQueue(sizing.completionEntries());
      undo.push(completions::close);
      SharedReceiveQueue shared =
          sizing.sharedReceives() == 0
              ? null
              : domain.createSharedReceiveQueue(
                  sizing.sharedReceives() + sizing.extraReceives(), 1);
      undo.clear();
      return new Nic(device, device.limits(), device.traits(), sizing, domain, completions, shared);
    } finally {
      undo.forEach(Runnable::run);
    }
  }

  public void require(Capability capability, String what) {
    if (!limits.has(capability)) {
      throw new UnsupportedOperationException("the device " + device.name() + " has no " + what);
    }
  }
}
