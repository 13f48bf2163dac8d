package org.ferrule.benchmarks;

import java.util.Locale;

/** A picture on a white ground, built from lines of SVG. */
final class Svg {
    // A palette that people with any common colour blindness can tell apart.
    static final String FERRULE = "#0072b2";
    static final String LIMIT = "#888888";
    static final String PLAIN = "#e69f00";
    static final String PEER = "#009e73";

    private final StringBuilder text = new StringBuilder();

    Svg(int width, int height) {
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                width, height);
        add("<rect width='100%%' height='100%%' fill='white'/>");
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
    void add(String format, Object... values) {
        text.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    /** Returns what a title calls a device such as {@code cuda:0}. */
    static String backendOf(String device) {
        return device.startsWith("cuda") ? "CUDA" : "OpenCL";
    }

    @Override
    public String toString() {
        return text + "</svg>\n";
    }
}
