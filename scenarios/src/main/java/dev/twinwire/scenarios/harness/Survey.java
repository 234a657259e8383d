package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Trait;
import java.util.Set;

/**
 * What a run has to work with.
 *
 * @param device the device's name
 * @param limits what the device advertises
 * @param traits its habits
 * @param pinLimitBytes what the host lets a process pin
 * @param simulated whether time is virtual
 * @param everything whether large and slow scenarios were asked for
 */
public record Survey(
    String device,
    Limits limits,
    Set<Trait> traits,
    long pinLimitBytes,
    boolean simulated,
    boolean everything) {}
