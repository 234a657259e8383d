package dev.twinwire.scenarios.script;

/** A script cannot be read. The message gives line, column and cause. */
public final class ScriptException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ScriptException(int line, int column, String cause) {
    super("line " + line + ", column " + column + ": " + cause);
  }
}
