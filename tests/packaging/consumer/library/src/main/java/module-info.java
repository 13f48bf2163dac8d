module example.library {
    requires org.ferrule;

    exports example.library;

    opens example.library to
            org.ferrule;
}
