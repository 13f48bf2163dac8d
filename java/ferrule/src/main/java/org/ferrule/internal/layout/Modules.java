package org.ferrule.internal.layout;

/** What to tell a named module that keeps a package from Ferrule. */
public final class Modules {
    private Modules() {}

    public static String advice(Module module, String pkg) {
        return "Add this line to module " + module.getName() + ": opens " + pkg + " to org.ferrule;";
    }

    public static IllegalArgumentException notOpen(Class<?> type) {
        return new IllegalArgumentException(
                "Ferrule cannot reach " + type.getName() + ". " + advice(type.getModule(), type.getPackageName()));
    }
}
