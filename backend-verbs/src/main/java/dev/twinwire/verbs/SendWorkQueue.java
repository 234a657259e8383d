package dev.twinwire.verbs;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The send side of a queue pair. */
final class SendWorkQueue extends WorkQueue {
  private final VerbsQueuePair pair;
  private final SendEncoder encoder;
  private final SendRules rules;
  private final Yielding yielding;
  private final boolean atomics;

  SendWorkQueue(VerbsQueuePair pair, VerbsDevice device, long handle, SendRules rules) {
    super(device.sends.chain, device.operations.postSend(), handle, device.events);
    this.pair = pair;
    this.rules = rules;
    encoder = device.sends;
    yielding = device.yielding;
    atomics = device.limits().has(Capability.ATOMICS);
  }

  @Override
  int encode(WorkRequest[] batch, int start, int limit) {
    int slot = 0;
    while (slot < limit) {
      WorkRequest request = batch[start + slot];
      if (objection(request) != null) {
        break;
      }
      encoder.encode(slot++, request);
      if (request.opcode() == Opcode.BIND) {
        // Ending the chain here has the window marked as bound before the next request is checked.
        break;
      }
    }
    return slot;
  }

  @Override
  void onChainPosted(WorkRequest last) {
    yielding.onTraffic();
    if (last.opcode() == Opcode.BIND) {
      ((VerbsWindow) last.window()).onBindPosted(pair);
    }
  }

  @Override
  RuntimeException refusal(WorkRequest request) {
    return isUnsupported(request)
        ? new UnsupportedOperationException(pair.device().name() + " lacks " + Capability.ATOMICS)
        : invalid(request, objection(request));
  }

  private @Nullable String objection(WorkRequest request) {
    if (isUnsupported(request)) {
      return "the device has no atomics";
    }
    String objection = rules.objection(request);
    if (objection != null || request.opcode() != Opcode.BIND) {
      return objection;
    }
    return request.window() instanceof VerbsWindow window
        ? window.objection(pair)
        : "the window belongs to another backend";
  }

  private boolean isUnsupported(WorkRequest request) {
    return !atomics
        && (request.opcode() == Opcode.COMPARE_AND_SWAP
            || request.opcode() == Opcode.FETCH_AND_ADD);
  }
}
