package dev.twinwire.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a new queue pair should be like. Immutable; the device checks the values. */
public final class QueuePairSpec {
  /** The value of {@link #rnrRetries} that never gives up. */
  public static final int RETRY_FOR_EVER = 7;

  private final CompletionQueue sendCompletions;
  private final CompletionQueue receiveCompletions;
  private final @Nullable SharedReceiveQueue sharedReceiveQueue;
  private final int sendDepth;
  private final int receiveDepth;
  private final int maxScatter;
  private final int inlineBytes;
  private final int rnrRetries;
  private final Duration rnrDelay;
  private final Duration answerTimeout;
  private final int trafficClass;

  private QueuePairSpec(Builder builder) {
    sendCompletions = builder.sendCompletions;
    receiveCompletions = builder.receiveCompletions;
    sharedReceiveQueue = builder.sharedReceiveQueue;
    sendDepth = builder.sendDepth;
    receiveDepth = builder.receiveDepth;
    maxScatter = builder.maxScatter;
    inlineBytes = builder.inlineBytes;
    rnrRetries = builder.rnrRetries;
    rnrDelay = builder.rnrDelay;
    answerTimeout = builder.answerTimeout;
    trafficClass = builder.trafficClass;
  }

  /** Returns a builder for a queue pair whose work completes on this queue. */
  public static Builder builder(CompletionQueue completions) {
    return new Builder(completions);
  }

  /** Returns where all work but receives completes. */
  public CompletionQueue sendCompletions() {
    return sendCompletions;
  }

  /** Returns where receives complete; by default with the sends. */
  public CompletionQueue receiveCompletions() {
    return receiveCompletions;
  }

  /** Returns the queue that replaces its own receive queue, if any. */
  public @Nullable SharedReceiveQueue sharedReceiveQueue() {
    return sharedReceiveQueue;
  }

  /** Returns how many requests the send queue holds at least. */
  public int sendDepth() {
    return sendDepth;
  }

  /** Returns how many requests its own receive queue holds at least. */
  public int receiveDepth() {
    return receiveDepth;
  }

  /** Returns the most scatter entries in a request. */
  public int maxScatter() {
    return maxScatter;
  }

  /** Returns how many inline bytes to ask for. */
  public int inlineBytes() {
    return inlineBytes;
  }

  /** Returns how often a send that finds no receive is retried, 0 to 7; give both ends the same. */
  public int rnrRetries() {
    return rnrRetries;
  }

  /** Returns about how long a peer waits before such a retry. */
  public Duration rnrDelay() {
    return rnrDelay;
  }

  /**
   * Returns the time within which work that the peer's device leaves unanswered fails; a device
   * that answers without its host may give up sooner.
   */
  public Duration answerTimeout() {
    return answerTimeout;
  }

  /**
   * Returns the IP type-of-service byte for a connection that this end makes, in both directions,
   * or 0 for the host's default. A device may ignore it.
   */
  public int trafficClass() {
    return trafficClass;
  }

  /** Collects the choices. */
  public static final class Builder {
    private final CompletionQueue sendCompletions;
    private CompletionQueue receiveCompletions;
    private @Nullable SharedReceiveQueue sharedReceiveQueue;
    private int sendDepth = 16;
    private int receiveDepth = 16;
    private int maxScatter = 1;
    private int inlineBytes;
    private int rnrRetries = RETRY_FOR_EVER;
    private Duration rnrDelay = Duration.ofNanos(120_000);
    private Duration answerTimeout = Duration.ofSeconds(2);
    private int trafficClass;

    private Builder(CompletionQueue completions) {
      sendCompletions = completions;
      receiveCompletions = completions;
    }

    /** Sets where receives complete; by default with the sends. */
    public Builder receiveCompletions(CompletionQueue value) {
      receiveCompletions = value;
      return this;
    }

    /** Sets the queue that replaces its own receive queue, if any. */
    public Builder sharedReceiveQueue(@Nullable SharedReceiveQueue value) {
      sharedReceiveQueue = value;
      return this;
    }

    /** Sets how many requests the send queue holds at least. */
    public Builder sendDepth(int value) {
      sendDepth = value;
      return this;
    }

    /** Sets how many requests its own receive queue holds at least. */
    public Builder receiveDepth(int value) {
      receiveDepth = value;
      return this;
    }

    /** Sets the most scatter entries in a request. */
    public Builder maxScatter(int value) {
      maxScatter = value;
      return this;
    }

    /** Sets how many inline bytes to ask for. */
    public Builder inlineBytes(int value) {
      inlineBytes = value;
      return this;
    }

    /** Sets how often a send that finds no receive is retried, 0 to 7; give both ends the same. */
    public Builder rnrRetries(int value) {
      rnrRetries = value;
      return this;
    }

    /** Sets about how long a peer waits before such a retry. */
    public Builder rnrDelay(Duration value) {
      rnrDelay = value;
      return this;
    }

    /**
     * Sets the time within which work that the peer's device leaves unanswered fails; a device that
     * answers without its host may give up sooner.
     */
    public Builder answerTimeout(Duration value) {
      answerTimeout = value;
      return this;
    }

    /** Sets {@link QueuePairSpec#trafficClass}, 0 to 255. */
    public Builder trafficClass(int value) {
      trafficClass = value;
      return this;
    }

    /** Returns the specification. */
    public QueuePairSpec build() {
      return new QueuePairSpec(this);
    }
  }
}
