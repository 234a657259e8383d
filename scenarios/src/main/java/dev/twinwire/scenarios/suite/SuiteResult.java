package dev.twinwire.scenarios.suite;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How a whole suite ended.
 *
 * @param suite its name, such as {@code conformance}
 * @param facts what else identifies the run, such as {@code device}, {@code seed} and {@code
 *     digest}, in the order to report them
 */
public record SuiteResult(
    String suite, String backend, Map<String, Object> facts, List<CaseResult> cases) {
  /** Copies the collections. */
  public SuiteResult {
    facts = Collections.unmodifiableMap(new LinkedHashMap<>(facts));
    cases = List.copyOf(cases);
  }

  /** Returns how many cases ended this way. */
  public int count(CaseResult.Status status) {
    return (int) cases.stream().filter(result -> result.status() == status).count();
  }

  /** Returns whether no case failed. */
  public boolean held() {
    return count(CaseResult.Status.FAILED) == 0;
  }

  /** Returns the JSON report as nested maps and lists. */
  public Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("backend", backend);
    json.putAll(facts);
    for (CaseResult.Status status : CaseResult.Status.values()) {
      json.put(status.label(), count(status));
    }
    json.put("cases", cases.stream().map(SuiteResult::toJson).toList());
    return json;
  }

  private static Map<String, Object> toJson(CaseResult result) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("name", result.name());
    json.put("status", result.status().label());
    if (!result.detail().isEmpty()) {
      json.put("detail", result.detail());
    }
    json.put("seconds", result.time().toMillis() / 1e3);
    return json;
  }
}
