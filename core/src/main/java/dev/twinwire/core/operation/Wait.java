package dev.twinwire.core.operation;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request that moves no data, and waits for whoever started it to end it. */
public final class Wait extends Request {
  private final String kind;
  private final String subject;
  private final Consumer<Status> onCancel;

  public Wait(
      Requests requests,
      @Nullable Connection connection,
      String kind,
      String subject,
      Consumer<Status> onCancel) {
    super(requests);
    this.kind = kind;
    this.subject = subject;
    this.onCancel = onCancel;
    concern(connection, 0, 0);
  }

  @Override
  protected boolean isUsersOwn() {
    return true;
  }

  @Override
  protected String kind() {
    return kind;
  }

  @Override
  protected String waitsFor() {
    return "waits for " + subject;
  }

  @Override
  protected void onCancel(Status cause) {
    onCancel.accept(cause);
  }
}
