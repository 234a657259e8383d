package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.script.Step;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a script showed.
 *
 * @param failure the first thing that went wrong, if any did
 * @param digest a hash of all that happened, the same for every run of the script on the simulator
 * @param steps how many steps were carried out, not counting those that did not apply
 * @param reached the names of the probes that were hit
 * @param unreproduced the steps that the backend cannot carry out
 * @param trace empty unless it was asked for
 */
public record Report(
    @Nullable Failure failure,
    long digest,
    int steps,
    Set<String> reached,
    List<Step> unreproduced,
    List<Moment> trace) {}
