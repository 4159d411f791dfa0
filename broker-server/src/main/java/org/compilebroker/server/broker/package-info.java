/** What each request means, apart from how it travels: claims, commits, later generations, checks and removal. */
package org.compilebroker.server.broker;
