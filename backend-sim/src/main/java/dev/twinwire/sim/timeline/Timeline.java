package dev.twinwire.sim.timeline;

import dev.twinwire.sim.timeline.Layout.Mark;
import dev.twinwire.sim.timeline.Layout.Place;
import dev.twinwire.sim.timeline.Layout.Row;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the page. Every text that is not a constant goes through {@link #text}. */
public final class Timeline {
  private static final int TICKS = 10;

  /**
   * What the page says of a run, besides its trace.
   *
   * @param facts what identifies the run, such as its seed
   * @param failure what went wrong, or null if every check held
   * @param nodes the lanes, from the top
   * @param script the listing under the chart
   */
  public record Run(
      String title,
      String facts,
      @Nullable String failure,
      List<String> nodes,
      List<Line> script) {}

  /** A line of the listing, with a remark that may be empty. */
  public record Line(int number, String text, boolean failed, String remark) {}

  private final StringBuilder html = new StringBuilder();
  private final Run run;
  private final Layout layout;

  private Timeline(Run run, List<Moment> trace) {
    this.run = run;
    this.layout = new Layout(trace);
  }

  /** Returns the page for a traced run. */
  public static String render(Run run, List<Moment> trace) {
    return render(run, trace, "Script");
  }

  /** Returns the page for a traced run, with a heading of its own over the listing. */
  public static String render(Run run, List<Moment> trace, String heading) {
    Timeline timeline = new Timeline(run, trace);
    timeline.head(run.title);
    timeline.verdict();
    timeline.chart();
    timeline.listing(heading);
    return timeline
        .html
        .append("<script>")
        .append(resource("timeline.js"))
        .append("</script></html>\n")
        .toString();
  }

  private void head(String title) {
    html.append("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">")
        .append("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")
        .append(
            "<title>"
                + text(title)
                + "</title>\n<style>"
                + resource("timeline.css")
                + "</style>\n");
  }

  private void verdict() {
    html.append("<h1>" + text(run.title) + " <small>" + text(run.facts) + "</small></h1>\n");
    html.append(
        run.failure == null
            ? "<p class=\"verdict held\">Every check held.</p>\n"
            : "<p class=\"verdict failed\">" + text(run.failure) + "</p>\n");
    html.append(
            "<p class=\"tools\"><label>Zoom <input id=\"zoom\" type=\"range\" min=\"0\" max=\"8\"")
        .append(
            " step=\"0.25\" value=\"0\"></label> Events are in order, not to scale; point at one to read it.")
        .append(layout.omitted == 0 ? "" : " The first " + layout.omitted + " events are left out.")
        .append("</p>\n");
  }

  private void chart() {
    html.append("<div class=\"scroll\"><div id=\"chart\"><div class=\"row axis\"><b>time</b><div>");
    int columns = layout.nanos.size();
    for (int tick = 0; tick < TICKS && columns > 0; tick++) {
      int column = tick * columns / TICKS;
      html.append(
          "<span style=\"left:"
              + percent(column)
              + "\">"
              + time(layout.nanos.get(column))
              + "</span>");
    }
    html.append("</div></div>\n");
    lane("", "cluster");
    run.nodes.forEach(node -> lane(node, "node " + node));
    if (layout.violationColumn >= 0) {
      html.append("<div class=\"overlay\"><div class=\"violation\" style=\"left:")
          .append(percent(layout.violationColumn))
          .append("\"><span>violation</span></div></div>");
    }
    html.append("</div></div>\n<p id=\"detail\">&nbsp;</p>\n");
  }

  private void lane(String node, String heading) {
    html.append("<section><h2>" + text(heading) + "</h2>\n");
    for (Row row : Row.values()) {
      List<Mark> marks = layout.marks.getOrDefault(new Place(node, row), List.of());
      if (!marks.isEmpty()) {
        int levels = 1 + marks.stream().mapToInt(mark -> mark.level).max().orElse(0);
        html.append(
                "<div class=\"row " + Moment.word(row) + "\" style=\"--levels:" + levels + "\">")
            .append("<b>" + row.label + "</b><div>");
        for (int i = 0; i < marks.size(); i++) {
          mark(marks.get(i), i + 1 < marks.size() ? marks.get(i + 1).from : layout.nanos.size());
        }
        html.append("</div></div>\n");
      }
    }
    html.append("</section>\n");
  }

  private void mark(Mark mark, int nextColumn) {
    Moment first = mark.first;
    Moment last = mark.last;
    boolean request = first.sort() == Moment.Sort.REQUEST_BEGINS;
    boolean labelled = mark.isLifetime() || Row.of(first.sort()) == Row.STEPS;
    String style = mark.isLifetime() ? "life" : Moment.word(first.sort());
    if (request && (last == null || !last.text().startsWith("done"))) {
      style += last == null ? " pending" : " unsuccessful";
    }
    String label = first.text() + (request && last != null ? " → " + last.text() : "");
    String detail =
        time(first.nanos())
            + ": "
            + first.text()
            + (mark.count > 1 ? " (and " + (mark.count - 1) + " more)" : "")
            + (last == null ? "" : "\n" + time(last.nanos()) + ": " + last.text());
    html.append(
            "<i class=\""
                + style
                + "\" style=\"left:"
                + percent(mark.from)
                + ";--level:"
                + mark.level)
        .append(
            labelled
                ? ";width:" + percent((mark.isLifetime() ? mark.to : nextColumn) - mark.from)
                : "")
        .append("\" title=\"" + text(detail) + "\">" + (labelled ? text(label) : "") + "</i>");
  }

  private void listing(String heading) {
    html.append("<h2>" + text(heading) + "</h2><ol>\n");
    for (Line line : run.script) {
      html.append("<li value=\"" + line.number + (line.failed ? "\" class=\"failed\">" : "\">"))
          .append(text(line.text))
          .append(line.remark.isEmpty() ? "" : " <em>" + text(line.remark) + "</em>")
          .append("</li>\n");
    }
    html.append("</ol>\n");
  }

  private String percent(int columns) {
    return String.format(Locale.ROOT, "%.4f%%", 100.0 * columns / Math.max(1, layout.nanos.size()));
  }

  private static String time(long nanos) {
    return nanos < 1_000_000
        ? String.format(Locale.ROOT, "%.1f µs", nanos / 1e3)
        : String.format(Locale.ROOT, "%.3f ms", nanos / 1e6);
  }

  private static String text(String raw) {
    return raw.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }

  private static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(Timeline.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
