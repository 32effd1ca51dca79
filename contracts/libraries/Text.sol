// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice What people write on the record.
library Text {
    /// @notice The hash of a text with its ASCII letters in lower case, and without the spaces around it. Zero if it is blank.
    function folded(string memory text) internal pure returns (bytes32) {
        bytes memory letters = bytes(text);
        (uint256 start, uint256 end) = (0, letters.length);
        while (start < end && letters[start] <= " ") ++start;
        while (start < end && letters[end - 1] <= " ") --end;
        if (start == end) return 0;

        bytes memory lower = new bytes(end - start);
        for (uint256 i; i < lower.length; ++i) {
            bytes1 letter = letters[start + i];
            lower[i] = letter >= "A" && letter <= "Z" ? letter | 0x20 : letter;
        }
        return keccak256(lower);
    }

    /// @dev Other bytes would not survive being read as text, and so could not be checked against an intent's hash.
    function isUtf8(bytes calldata text) internal pure returns (bool) {
        unchecked {
            for (uint256 i; i < text.length;) {
                uint256 point = uint8(text[i++]);
                if (point < 0x80) continue;
                if (point < 0xc2 || point > 0xf4) return false;
                (uint256 more, uint256 least) = point < 0xe0
                    ? (1, 0x80)
                    : point < 0xf0
                        ? (2, 0x800)
                        : (3, 0x10000);
                if (i + more > text.length) return false;
                for (point &= 0x3f >> more; more != 0; --more) {
                    uint256 next = uint8(text[i++]);
                    if (next >> 6 != 2) return false;
                    point = (point << 6) | (next & 0x3f);
                }
                if (point < least || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return false;
            }
        }
        return true;
    }
}
