/**
 * Methods that the translator uses in place of some of the JDK's, whose own code a kernel cannot run. The class {@code OfMath}
 * has those for {@code Math}, and so on. The substitute for an instance method takes the receiver first.
 *
 * <p>No Java code calls them, and they may depend on nothing of Ferrule's.
 */
@NullMarked
package org.ferrule.internal.substitutes;

import org.jspecify.annotations.NullMarked;
