/** Settings as text: the names and units that scripts and configurations share. */
@NullMarked
package dev.twinwire.core.settings;

import org.jspecify.annotations.NullMarked;
