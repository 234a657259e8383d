package dev.twinwire.core.engine;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.core.device.Lineup;
import dev.twinwire.core.device.Nics;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.TransportException;

/** Starts an engine within the host's pin limit, or says by how much that is too low. */
public final class Fit {
  /** What the most wasteful known driver pins for a worker's queues, beyond whole pages. */
  private static final long QUEUE_BYTES = 128 << 10;

  private static final long PIECES = 16;

  private Fit() {}

  /** Returns whether a worker with one endpoint may not fit, which only trying can tell. */
  public static boolean isTight(Lineup lineup, Settings settings) {
    return lineup.host().pinLimitBytes() < enoughBytes(lineup, settings);
  }

  /** Returns a limit under which a worker has an endpoint on any known device. */
  private static long enoughBytes(Lineup lineup, Settings settings) {
    long pieces = PIECES + lineup.backends().size() - 1;
    return QUEUE_BYTES + pieces * (lineup.host().pageBytes() + settings.packetBytes());
  }

  /** Returns a started engine, or throws with nothing left open. */
  static Engine start(Lineup lineup, Settings settings, PinBudget budget) {
    Host host = lineup.host();
    try {
      return start(
          new Engine(host, Nics.open(lineup, settings, budget), settings, budget),
          isTight(lineup, settings));
    } catch (LimitException e) {
      throw budget.limit() < settings.pinLimitBytes() ? explain(e, lineup, settings, budget) : e;
    } catch (TransportException e) {
      boolean atLimit =
          e.reason() == TransportException.Reason.NO_RESOURCES
              && host.pinLimitBytes() != Host.UNLIMITED;
      throw atLimit ? explain(e, lineup, settings, budget) : e;
    }
  }

  private static Engine start(Engine engine, boolean tight) {
    try {
      engine.paths.all.forEach(path -> path.poller.start());
      if (tight) {
        engine.paths.all.forEach(path -> path.outfitter.rehearse());
      }
      return engine;
    } catch (RuntimeException e) {
      Audit.dismantle(engine);
      throw e;
    }
  }

  private static LimitException explain(
      RuntimeException cause, Lineup lineup, Settings settings, PinBudget budget) {
    long others = budget.used() / 1024;
    LimitException refusal =
        new LimitException(
            ("a worker does not fit: the pin limit (ulimit -l) is %d KiB%s, and a worker with one endpoint needs up to %d KiB;"
                    + " raise the limit with 'ulimit -l unlimited', LimitMEMLOCK=infinity in systemd or --ulimit memlock=-1 in Docker (%s)")
                .formatted(
                    lineup.host().pinLimitBytes() / 1024,
                    others == 0
                        ? ""
                        : ", of which other workers have " + others + " KiB and their queues",
                    enoughBytes(lineup, settings) / 1024,
                    cause.getMessage()));
    refusal.addSuppressed(cause);
    return refusal;
  }
}
