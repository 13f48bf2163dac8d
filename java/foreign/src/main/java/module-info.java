import org.jspecify.annotations.NullMarked;

/** Ferrule with {@code java.lang.foreign}. Start at {@link org.ferrule.foreign.Segments}. */
@NullMarked
module org.ferrule.foreign {
    requires transitive org.ferrule;
    requires static org.jspecify;

    exports org.ferrule.foreign;
}
