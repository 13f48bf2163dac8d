package org.ferrule.benchmarks;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** The functions of one library, each of which returns a status. */
@SuppressWarnings("restricted")
record Downcalls(SymbolLookup library) {
    Downcalls(String file) {
        this(SymbolLookup.libraryLookup(file, Arena.global()));
    }

    /** It is linked as critical, which is the cheapest way, and the only one that takes a Java array. */
    MethodHandle find(String name, MemoryLayout... parameters) {
        FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, parameters);
        return Linker.nativeLinker()
                .downcallHandle(library.find(name).orElseThrow(), type, Linker.Option.critical(true));
    }
}
