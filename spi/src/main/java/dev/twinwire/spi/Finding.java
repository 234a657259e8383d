package dev.twinwire.spi;

import org.jspecify.annotations.Nullable;

/**
 * One thing that a backend checked on this host.
 *
 * @param subject what was checked, such as {@code library} or {@code memlock}
 * @param detail what was found
 * @param remedy how to fix it, or null if it is in order
 */
public record Finding(String subject, String detail, @Nullable String remedy) {}
