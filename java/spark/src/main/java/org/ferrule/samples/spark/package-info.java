/** A Spark job whose tasks run a kernel. It depends on Ferrule's public API and on Spark's. */
@NullMarked
package org.ferrule.samples.spark;

import org.jspecify.annotations.NullMarked;
