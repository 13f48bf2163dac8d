package org.ferrule.internal.failure;

/** A range of bytes within the allocation that has these marks. */
public record Span(Marks marks, long from, long to) {
    /** Returns a span that stands for the whole of something without bytes of its own, such as an image. */
    public static Span standalone() {
        return new Span(new Marks(), 0, 1);
    }

    public boolean overlaps(Span other) {
        return marks == other.marks && Math.max(from, other.from) < Math.min(to, other.to);
    }

    /** Waits for the launches that these bytes depend on, and throws if one has failed. */
    public void check() {
        marks.check(from, to);
    }

    /** Takes note that these bytes have been overwritten from the host. */
    public void clear() {
        marks.clear(from, to);
    }

    /** Takes note that these bytes are now a copy of others. */
    public void copyFrom(Span source) {
        clear();
        inherit(source);
    }

    void inherit(Span source) {
        if (source.marks != marks || source.from != from || source.to != to) {
            marks.inherit(source.marks, source.from, source.to, from, to);
        }
    }
}
