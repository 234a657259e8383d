/**
 * The SPI over libibverbs and librdmacm, through the foreign function API.
 *
 * <p>{@code Abi}, {@code Structs}, {@code Native}, {@code CFunction} and {@code Memory} are the
 * binding. Pointers are plain {@code long}s, so that nothing is allocated even before the JIT has
 * run; in return every native object belongs to a {@code Resource}, which refuses use after close
 * and closing out of order. Whatever drivers treat differently, or not at all, is checked here
 * first.
 */
@NullMarked
package dev.twinwire.verbs;

import org.jspecify.annotations.NullMarked;
