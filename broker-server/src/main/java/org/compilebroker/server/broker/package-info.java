/** What each request means, apart from how it travels: claims, commits, later generations, checks, eviction. */
package org.compilebroker.server.broker;
