package dev.twinwire.scenarios.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class ReportsTest {
  private final SuiteResult result =
      new SuiteResult(
          "suite",
          "sim",
          Map.of("digest", "ab12"),
          List.of(
              CaseResult.of("good", () -> ""),
              CaseResult.of(
                  "<bad> & \"worse\"",
                  () -> {
                    throw new AssertionError("a\0b]]>\ud800 😀\nmore");
                  }),
              CaseResult.of(
                  "absent",
                  () -> {
                    throw new Skip("no atomics");
                  })));

  @Test
  void textEndsWithTheCounts() {
    assertThat(TextReport.summary(result).lines())
        .containsExactly("backend sim, digest ab12", "1 passed, 1 failed, 1 skipped");
    assertThat(TextReport.line(result.cases().getLast())).isEqualTo("skipped  absent: no atomics");
    assertThat(result.held()).isFalse();
  }

  @Test
  void jsonHasTheDocumentedKeys() {
    assertThat(result.toJson())
        .containsOnlyKeys("backend", "digest", "passed", "failed", "skipped", "cases")
        .containsEntry("failed", 1);
  }

  @Test
  void xmlStaysWellFormedWhateverTheText() throws Exception {
    StringWriter xml = new StringWriter();
    JUnitXml.write(result, xml);
    Element suite =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(xml.toString())))
            .getDocumentElement();
    assertThat(suite.getAttribute("tests")).isEqualTo("3");
    Element failed = (Element) suite.getElementsByTagName("testcase").item(1);
    assertThat(failed.getAttribute("name")).isEqualTo("<bad> & \"worse\"");
    assertThat(failed.getTextContent()).isEqualTo("a\\u0000b]]>\\ud800 😀\nmore");
  }

  @Test
  void selectsByNameOrPatternInSuiteOrder() {
    List<String> names = List.of("send-a", "send-b", "read");
    assertThat(Selection.of(names, name -> name, List.of("read", "send*", "send-a")))
        .isEqualTo(names);
    assertThatThrownBy(() -> Selection.of(names, name -> name, List.of("send.a")))
        .hasMessage("no case is named 'send.a'");
  }
}
