/** Ping-pong, a key-value store and a block shuffle. */
@NullMarked
package com.example.twinwire;

import org.jspecify.annotations.NullMarked;
