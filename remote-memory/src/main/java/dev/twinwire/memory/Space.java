package dev.twinwire.memory;

import dev.twinwire.Statistics;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.client.Mover;
import dev.twinwire.memory.client.Remote;
import dev.twinwire.memory.wire.Entry;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import dev.twinwire.memory.wire.Request;
import dev.twinwire.spi.Host;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A client's blocks on a server, as of its last commit and its open {@link Transaction}.
 *
 * <p>A space belongs to the thread that opened it, and throws {@link WrongThreadException} on any
 * other. Its calls block, each request for at most the client's time-out; an interrupt ends one as
 * {@code DISCONNECTED}. Between calls, a thread of its own keeps the connection alive. A call that
 * finds the connection lost makes a new one, and fails as {@code FENCED} or {@code
 * SERVER_RESTARTED} if the space is no longer this client's to have. A closed space throws {@link
 * IllegalStateException}.
 */
public final class Space implements AutoCloseable {
  private final Thread owner = Thread.currentThread();
  private final Host host;
  private final Remote remote;
  private final TreeMap<String, Block> blocks = new TreeMap<>();

  /** Ranges of views that a rollback has yet to read back from the server. */
  private final List<Mover.Piece> stale = new ArrayList<>();

  private boolean listed;
  private boolean closed;
  private long version;
  private String root = Protocol.NO_TAG;
  private @Nullable Transaction transaction;

  Space(Host host, Remote remote) {
    this.host = host;
    this.remote = remote;
  }

  /** Returns what tells this space from others that have had or will have its name. */
  public SpaceId id() {
    return remote.id();
  }

  /**
   * Returns how many commits it has had. A program that died in a commit learns from this whether
   * the commit took place.
   */
  public long version() {
    return version;
  }

  /** Returns the block that recovery starts from, if a transaction has named one. */
  public Optional<Block> root() {
    requireOpen();
    String tag = transaction != null ? transaction.rootTag() : root;
    return tag.equals(Protocol.NO_TAG) ? Optional.empty() : find(tag);
  }

  /** Returns the block with this tag, if there is one. */
  public Optional<Block> find(String tag) {
    requireOpen();
    Protocol.checkName("tag", tag);
    if (!listed && !blocks.containsKey(tag)) {
      connected().lookUp(tag).forEach(this::learn);
    }
    Block stored = blocks.get(tag);
    return Optional.ofNullable(transaction != null ? transaction.overlay(tag, stored) : stored);
  }

  /**
   * Returns the block with this tag.
   *
   * @throws MemoryException {@code UNKNOWN_TAG}
   */
  public Block block(String tag) {
    return find(tag).orElseThrow(() -> Protocol.unknownTag(tag));
  }

  /**
   * Returns the block with this tag, which must have this size.
   *
   * @throws MemoryException {@code UNKNOWN_TAG}, {@code SIZE_MISMATCH}
   */
  public Block block(String tag, long size) {
    Block block = block(tag);
    if (block.size() != size) {
      throw Protocol.sizeMismatch(tag, block.size(), size);
    }
    return block;
  }

  /** Returns every block, in the order of their tags. */
  public List<Block> blocks() {
    requireOpen();
    if (!listed) {
      connected().list().forEach(this::learn);
      listed = true;
    }
    return transaction != null ? transaction.overlay(blocks) : List.copyOf(blocks.values());
  }

  /**
   * Begins a transaction.
   *
   * @throws IllegalStateException if one is open
   * @throws MemoryException {@code IN_DOUBT} if the last one is
   */
  public Transaction begin() {
    requireCertain();
    if (transaction != null) {
      throw new IllegalStateException("a transaction is open; commit it or roll it back first");
    }
    refresh();
    transaction = new Transaction(this, root);
    return transaction;
  }

  /**
   * Makes a new connection, and resolves a commit that is in doubt: its {@link Transaction#state}
   * then says whether it took place. The old connection is fenced first, so the answer is final. If
   * this throws, it may be tried again.
   *
   * @throws MemoryException {@code DISCONNECTED}, {@code FENCED}, {@code SERVER_RESTARTED}
   */
  public void reconnect() {
    requireOpen();
    long found = remote.open().version();
    Transaction doubtful = isInDoubt() ? transaction : null;
    boolean applied = doubtful != null && found == version + 1;
    remote
        .link()
        .require(
            applied || found == version, "the space has a version that this client did not make");
    if (doubtful != null) {
      doubtful.resolve(applied);
    }
    readBack();
  }

  /**
   * Frees the space and its blocks on the server, and closes it here, even if that fails.
   *
   * @throws MemoryException {@code IN_DOUBT}, {@code FENCED}, {@code SERVER_RESTARTED}; after
   *     {@code DISCONNECTED} the space may still exist
   */
  public void destroy() {
    requireOpen();
    try {
      connected().send(new Request.Destroy());
    } finally {
      close();
    }
  }

  /** Returns the counters of its worker. Any thread; never blocks. */
  public Statistics workerStatistics() {
    return remote.link().statistics();
  }

  /**
   * Disconnects, discards an open transaction and ends every block; their views must not be used
   * again. What was committed stays on the server. May be repeated.
   */
  @Override
  public void close() {
    requireOwner();
    if (closed) {
      return;
    }
    closed = true;
    try {
      remote.close();
    } finally {
      if (transaction != null) {
        transaction.spaceClosed();
      }
      blocks.values().forEach(Block::end);
      blocks.clear();
    }
  }

  void open(boolean created, boolean lazy) {
    Reply.Opened opened = remote.open();
    version = opened.version();
    root = opened.root();
    listed = created;
    if (!lazy) {
      load(blocks());
    }
  }

  Host host() {
    return host;
  }

  void load(List<Block> unloaded) {
    Mover mover = connected().mover();
    Block.fillViews(unloaded, mover::read);
  }

  /** Returns the server's end, on a connection that is not known to be lost. */
  Remote connected() {
    requireCertain();
    if (!remote.link().isAlive()) {
      reconnect();
    }
    return remote;
  }

  void committed(Collection<Block> freed, Collection<Block> allocated, String newRoot) {
    for (Block block : freed) {
      blocks.remove(block.tag());
      block.end();
    }
    for (Block block : allocated) {
      blocks.put(block.tag(), block);
      block.stored();
    }
    root = newRoot;
    version++;
    transaction = null;
  }

  void rolledBack(List<Mover.Piece> marked) {
    stale.addAll(marked);
    transaction = null;
  }

  /** Brings the views back to the last commit. */
  void refresh() {
    if (!stale.isEmpty()) {
      connected();
      readBack();
    }
  }

  void requireOpen() {
    requireOwner();
    if (closed) {
      throw new IllegalStateException("the space is closed");
    }
  }

  void requireCertain() {
    requireOpen();
    if (isInDoubt()) {
      throw new MemoryException(
          Reason.IN_DOUBT, "the last commit is in doubt; call Space.reconnect() to resolve it");
    }
  }

  private void readBack() {
    remote.mover().read(stale);
    stale.clear();
  }

  private boolean isInDoubt() {
    return transaction != null && transaction.state() == Transaction.State.IN_DOUBT;
  }

  private void learn(Entry entry) {
    if (!blocks.containsKey(entry.tag())) {
      Block block = new Block(this, entry.tag(), entry.size(), null);
      block.placeAt(entry.location());
      block.stored();
      blocks.put(entry.tag(), block);
    }
  }

  private void requireOwner() {
    if (!Thread.currentThread().equals(owner)) {
      throw new WrongThreadException("this space belongs to the thread " + owner.getName());
    }
  }
}
