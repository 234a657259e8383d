/** A Spark job whose shuffle runs on Twinwire. */
@NullMarked
package com.example.twinwire.spark;

import org.jspecify.annotations.NullMarked;
