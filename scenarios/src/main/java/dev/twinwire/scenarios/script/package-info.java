/**
 * The script language: its vocabulary ({@link dev.twinwire.scenarios.script.Verb}, {@link
 * dev.twinwire.scenarios.script.Field}, {@link dev.twinwire.scenarios.script.Setting}) as tables,
 * and the parser and printer that those tables drive. Nothing here runs a script.
 */
@NullMarked
package dev.twinwire.scenarios.script;

import org.jspecify.annotations.NullMarked;
