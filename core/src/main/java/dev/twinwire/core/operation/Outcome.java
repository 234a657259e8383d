package dev.twinwire.core.operation;

import dev.twinwire.Claim;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Status;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A result that stays valid. */
record Outcome(
    long request,
    Status status,
    Effect effect,
    String detail,
    @Nullable Endpoint endpoint,
    long tag,
    long length,
    long value,
    int errorCode,
    MemorySegment body,
    @Nullable Claim claimed)
    implements Result {

  static Claim requireClaim(@Nullable Claim claim) {
    if (claim == null) {
      throw new IllegalStateException("only a claim request that is done has a claim");
    }
    return claim;
  }

  @Override
  public Claim claim() {
    return requireClaim(claimed);
  }

  @Override
  public Result copy() {
    return this;
  }

  @Override
  public String toString() {
    return status
        + (detail.isEmpty() ? "" : " (" + detail + ")")
        + ", effect "
        + effect
        + ", tag 0x"
        + Long.toHexString(tag)
        + ", "
        + length
        + " bytes";
  }
}
