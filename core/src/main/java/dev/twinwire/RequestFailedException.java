package dev.twinwire;

/** A request ended with a status other than {@link Status#DONE}. */
public final class RequestFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Result result;

  /** Creates an exception that holds a copy of the result. */
  public RequestFailedException(Result result) {
    super(result.status() + (result.detail().isEmpty() ? "" : ": " + result.detail()));
    this.result = result.copy();
  }

  /** Returns how the request ended. It is not serialized with the exception; the message is. */
  public Result result() {
    return result;
  }
}
