package org.ferrule.internal.kernel;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the classes of one kernel by name, through the class loaders of the objects that it has met. */
final class Classes {
    private final Map<String, Class<?>> known = new HashMap<>();
    private final Set<ClassLoader> loaders = new LinkedHashSet<>();

    /** Returns a class's name as class files have it, and remembers the class. */
    String nameOf(Class<?> type) {
        if (type.isArray()) {
            nameOf(type.getComponentType());
            return type.descriptorString();
        }
        String name = type.getName().replace('.', '/');
        Class<?> earlier = known.putIfAbsent(name, type);
        if (earlier != null && earlier != type) {
            throw new IllegalArgumentException("A kernel cannot use two classes that are both called " + type.getName()
                    + ", from two class loaders.");
        }
        if (type.getClassLoader() != null) {
            loaders.add(type.getClassLoader());
        }
        return name;
    }

    Class<?> get(String name) {
        Class<?> type = find(name);
        if (type == null) {
            throw new IllegalArgumentException("The class " + name + " cannot be loaded.");
        }
        return type;
    }

    /** The bytes are those that the class was loaded from, without what an agent such as JaCoCo has added. */
    byte @Nullable [] fileOf(String name) {
        Class<?> type = find(name);
        try (InputStream file = type == null ? null : type.getResourceAsStream("/" + name + ".class")) {
            return file == null ? null : file.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException("The class file of " + name + " cannot be read.", e);
        }
    }

    private @Nullable Class<?> find(String name) {
        Set<@Nullable ClassLoader> all = new LinkedHashSet<>(loaders);
        all.add(Classes.class.getClassLoader());
        for (ClassLoader loader : all) {
            if (known.containsKey(name)) {
                break;
            }
            try {
                nameOf(Class.forName(name.replace('/', '.'), false, loader));
            } catch (ClassNotFoundException | NoClassDefFoundError e) {
                // Another loader may have it, and otherwise the translator refuses the code that needs it.
            }
        }
        return known.get(name);
    }
}
