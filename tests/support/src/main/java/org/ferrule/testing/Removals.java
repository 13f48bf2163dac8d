package org.ferrule.testing;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

/** Finds the functions of a drop-in that no driver could serve. */
public final class Removals {
    private Removals() {}

    /**
     * Calls every function of the named classes with zeros and nulls, and prints those that throw
     * UnsupportedOperationException of their own. Any other that reaches for a library has that library's absence as its
     * cause, so this runs in a JVM that is pointed at libraries which do not exist.
     */
    public static void main(String[] classes) throws ReflectiveOperationException {
        Set<String> removed = new TreeSet<>();
        for (String name : classes) {
            for (Method method : Class.forName(name).getDeclaredMethods()) {
                if (Modifier.isPublic(method.getModifiers()) && isRemoved(method)) {
                    removed.add(method.getName());
                }
            }
        }
        System.out.println(removed);
    }

    /** Returns what {@link #main} prints. */
    public static String in(Class<?>... classes) throws Exception {
        Jvm jvm = Jvm.running(Removals.class);
        for (String library : "opencl cuda nvrtc cudart cublas curand".split(" ", -1)) {
            jvm.option("-Dferrule." + library + ".library=/nowhere/" + library);
        }
        return jvm.output(Arrays.stream(classes).map(Class::getName).toArray(String[]::new));
    }

    private static boolean isRemoved(Method method) throws IllegalAccessException {
        Object[] zeros = Arrays.stream(method.getParameterTypes())
                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                .toArray();
        try {
            method.invoke(null, zeros);
            return false;
        } catch (InvocationTargetException e) {
            return e.getCause() instanceof UnsupportedOperationException;
        }
    }
}
